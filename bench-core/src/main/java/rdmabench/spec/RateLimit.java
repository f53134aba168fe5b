package rdmabench.spec;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

/** A limit on the rate at which one end sends. The software limiter releases {@code burstMessages} at a time. */
public record RateLimit(double rate, Unit unit, Limiter limiter, int burstMessages) {
    /** What the rate counts in a second. */
    public enum Unit {
        GIGABITS,
        MEBIBYTES,
        MESSAGES
    }

    /** What holds the rate down. */
    public enum Limiter {
        HARDWARE,
        SOFTWARE,
        HARDWARE_IF_POSSIBLE
    }

    public RateLimit {
        require(rate > 0 && Double.isFinite(rate), "--rate_limit must be above 0");
        requireRange("--burst_size", burstMessages, 1, Integer.MAX_VALUE);
    }

    public double messagesPerSecond(int sizeBytes) {
        return switch (unit) {
            case GIGABITS -> rate * 1e9 / 8 / sizeBytes;
            case MEBIBYTES -> rate * (1 << 20) / sizeBytes;
            case MESSAGES -> rate;
        };
    }
}
