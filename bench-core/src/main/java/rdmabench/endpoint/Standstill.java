package rdmabench.endpoint;

/** Measures how long some loops have been running without a completion: polling, or stuck inside a post. */
final class Standstill {
    private static final long NOT_READ = Long.MAX_VALUE;

    private final Meter meter;
    private long lastMessages;
    private long lastDrains;
    private long lastCpuNanos = NOT_READ;
    private long nanos;

    Standstill(Meter meter) {
        this.meter = meter;
    }

    /** Takes the time since the last call, and returns the standstill's length so far. */
    long after(long elapsedNanos) {
        long drains = meter.drainsOfUnfinished();
        long messages = meter.messages();
        if (messages != lastMessages || meter.hasFinished()) {
            nanos = 0;
            lastCpuNanos = NOT_READ;
        } else {
            long cpuNanos = meter.cpuNanosOfUnfinished();
            nanos += drains > lastDrains || cpuNanos > lastCpuNanos ? elapsedNanos : 0;
            lastCpuNanos = cpuNanos;
        }
        lastMessages = messages;
        lastDrains = drains;
        return nanos;
    }
}
