package rdmabench.spec;

import static rdmabench.spec.InvalidSpecException.require;

import java.time.Duration;
import java.util.Optional;

/**
 * The settings that slow a loop down on purpose.
 *
 * @param rateLimit for a bandwidth test
 * @param latencyGap a pause before each message of a latency test
 * @param sleepsWhenIdle whether a bandwidth loop sleeps whenever it finds nothing to do. Latency loops never do
 */
public record Pacing(Optional<RateLimit> rateLimit, Duration latencyGap, boolean sleepsWhenIdle) {
    public static final Pacing NONE = new Pacing(Optional.empty(), Duration.ZERO);
    /** Lets a few CPUs drive many links. The queues must hold a few milliseconds of work. */
    public static final Pacing SLEEPING = new Pacing(Optional.empty(), Duration.ZERO, true);

    private static final double LONGEST_SECONDS = 1e7;

    public Pacing {
        require(!latencyGap.isNegative(), "--latency_gap cannot be negative");
    }

    public Pacing(Optional<RateLimit> rateLimit, Duration latencyGap) {
        this(rateLimit, latencyGap, false);
    }

    /** How long an idle bandwidth loop sleeps. The kernel adds about 50 us. */
    public long idleSleepNanos() {
        return sleepsWhenIdle ? 100_000 : 0;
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
