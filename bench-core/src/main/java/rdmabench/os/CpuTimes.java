package rdmabench.os;

/** The time that all CPUs together have spent in user code and idle, in the kernel's ticks. */
public record CpuTimes(long user, long idle) {
    public static CpuTimes read(Sysfs sysfs) {
        String[] fields = sysfs.read("proc/stat")
                .orElseThrow(() -> new RunException("--cpu_util cannot read /proc/stat"))
                .split("\\s+", 6);
        return new CpuTimes(Long.parseLong(fields[1]) + Long.parseLong(fields[2]), Long.parseLong(fields[4]));
    }

    /** perftest's figure, which leaves the kernel's time out. */
    public double userPercentSince(CpuTimes earlier) {
        long busy = user - earlier.user;
        return 100.0 * busy / Math.max(1, busy + idle - earlier.idle);
    }
}
