package rdmabench.soak;

import static rdmabench.spec.InvalidSpecException.require;

import java.time.Duration;
import rdmabench.agent.protocol.Limits;

/**
 * A soak as the user asked for it.
 *
 * @param interval how often it reports, judges the rate and reads the counters
 * @param maxStall the longest that traffic may stand still
 */
public record SoakSpec(Duration duration, Duration interval, Duration maxStall) {
    /** Progress is read this often. A stall may be reported too short by up to twice this time. */
    static final Duration RESOLUTION = Duration.ofMillis(10);

    private static final Duration LONGEST = Limits.ENDLESS_RUN.minusDays(1);

    public SoakSpec {
        Limits.requireWithin("--duration", duration, LONGEST);
        require(duration.compareTo(Duration.ofMillis(500)) >= 0, "--duration must be at least 0.5 s");
        require(interval.compareTo(Duration.ofMillis(100)) >= 0, "--interval must be at least 0.1 s");
        require(maxStall.compareTo(RESOLUTION.multipliedBy(2)) >= 0, "--max-stall must be at least 0.02 s");
    }
}
