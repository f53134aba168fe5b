package rdmabench.diagnosis;

import static rdmabench.spec.InvalidSpecException.require;

import java.util.Optional;
import java.util.OptionalDouble;
import rdmabench.model.Ceiling;

/**
 * What the user requires of a link.
 *
 * @param minPercent of the ceiling, that large writes must reach
 * @param gbps that large writes must reach each way; meeting it excuses a link that trained low
 * @param maxLatencyUs for the median one-way latencies
 */
public record Expectations(double minPercent, OptionalDouble gbps, OptionalDouble maxLatencyUs) {
    public static final double DEFAULT_MIN_PERCENT = 90;
    public static final Expectations DEFAULT =
            new Expectations(DEFAULT_MIN_PERCENT, OptionalDouble.empty(), OptionalDouble.empty());

    public Expectations {
        require(minPercent >= 0 && minPercent <= 100, "--min-percent must be between 0 and 100");
        require(isPositive(gbps), "--expect-gbps must be above 0");
        require(isPositive(maxLatencyUs), "--max-latency-us must be above 0");
    }

    /** The lowest rate at which large writes pass. */
    public double passMarkGbps(Optional<Ceiling> ceiling) {
        return Math.max(gbps.orElse(0), ceiling.map(Ceiling::gbps).orElse(0.0) * minPercent / 100);
    }

    private static boolean isPositive(OptionalDouble value) {
        return value.orElse(1) > 0 && Double.isFinite(value.orElse(1));
    }
}
