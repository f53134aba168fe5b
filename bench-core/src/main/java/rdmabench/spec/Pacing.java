package rdmabench.spec;

import static rdmabench.spec.InvalidSpecException.require;

import java.time.Duration;
import java.util.Optional;

/** What holds a sender back: a rate limit in a bandwidth test, a pause before each message in a latency test. */
public record Pacing(Optional<RateLimit> rateLimit, Duration latencyGap) {
    public static final Pacing NONE = new Pacing(Optional.empty(), Duration.ZERO);
    private static final double LONGEST_SECONDS = 1e7;

    public Pacing {
        require(!latencyGap.isNegative(), "--latency_gap cannot be negative");
    }

    public boolean demandsHardwareLimiter() {
        return rateLimit.isPresent() && rateLimit.get().limiter() == RateLimit.Limiter.HARDWARE;
    }

    /** The longest that pacing can take to let this many messages out. */
    public Duration longestSilence(int sizeBytes, long messages) {
        if (rateLimit.isEmpty()) {
            return latencyGap.multipliedBy(messages);
        }
        double seconds =
                (messages + rateLimit.get().burstMessages()) / rateLimit.get().messagesPerSecond(sizeBytes);
        return Duration.ofMillis((long) (Math.min(seconds, LONGEST_SECONDS) * 1000));
    }
}
