package rdmabench.endpoint;

import java.util.List;

/** Measures how long some loops have been running without a completion: polling, or stuck inside a post. */
final class Standstill {
    private static final long NOT_READ = Long.MAX_VALUE;

    private final List<Meter> meters;
    private long lastCpuNanos = NOT_READ;
    private long lastMessages;
    private long lastDrains;
    private long nanos;

    /** A completion on any of the meters ends the stretch. */
    Standstill(List<Meter> meters) {
        this.meters = meters;
    }

    /** Takes the time since the last call, and returns the stretch's length so far. */
    long after(long elapsedNanos) {
        long messages = 0;
        long drains = 0;
        boolean finished = true;
        for (Meter meter : meters) {
            drains += meter.drainsOfUnfinished();
            messages += meter.messages();
            finished &= meter.hasFinished();
        }
        if (messages != lastMessages || finished) {
            nanos = 0;
            lastCpuNanos = NOT_READ;
        } else {
            long cpuNanos = 0;
            for (Meter meter : meters) {
                cpuNanos += meter.cpuNanosOfUnfinished();
            }
            nanos += drains > lastDrains || cpuNanos > lastCpuNanos ? elapsedNanos : 0;
            lastCpuNanos = cpuNanos;
        }
        lastMessages = messages;
        lastDrains = drains;
        return nanos;
    }
}
