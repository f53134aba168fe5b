package rdmabench.os;

import java.util.function.Supplier;

/**
 * What the kernel's scheduler has done with one thread. All are 0 on a kernel that does not count them.
 *
 * @param waitedNanos the time that the thread was ready to run, but had no CPU
 * @param timeslices how often it was put on a CPU
 */
public record ThreadTimes(long ranNanos, long waitedNanos, long timeslices) {
    public static final ThreadTimes NONE = new ThreadTimes(0, 0, 0);

    /** The calling thread's times. Any thread may call the result. */
    public static Supplier<ThreadTimes> ofCallingThread() {
        String file = Sysfs.HOST.resolve("proc/thread-self").orElse("") + "/schedstat";
        return () -> Sysfs.HOST
                .read(file)
                .map(line -> line.split(" ", 3))
                .map(fields -> new ThreadTimes(
                        Long.parseLong(fields[0]), Long.parseLong(fields[1]), Long.parseLong(fields[2])))
                .orElse(NONE);
    }

    public ThreadTimes since(ThreadTimes earlier) {
        return new ThreadTimes(
                ranNanos - earlier.ranNanos, waitedNanos - earlier.waitedNanos, timeslices - earlier.timeslices);
    }

    /** The fraction of its time that the thread spent waiting for a CPU. */
    public double waitedShare(long elapsedNanos) {
        return Math.min(1, (double) waitedNanos / Math.max(1, elapsedNanos));
    }
}
