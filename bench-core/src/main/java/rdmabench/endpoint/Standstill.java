package rdmabench.endpoint;

import java.util.List;

/** Measures how long some loops have kept polling without a completion. */
final class Standstill {
    private final List<Meter> meters;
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
        } else if (drains > lastDrains) {
            nanos += elapsedNanos;
        }
        lastMessages = messages;
        lastDrains = drains;
        return nanos;
    }
}
