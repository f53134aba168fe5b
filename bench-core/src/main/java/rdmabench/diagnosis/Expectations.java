package rdmabench.diagnosis;

import static rdmabench.spec.InvalidSpecException.require;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import rdmabench.model.Ceiling;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.PortRef;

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

    /**
     * A port that trained low is only a note if it met {@code --expect-gbps}.
     *
     * @param provedGbps for each port, the rate that its large writes reached in both directions
     */
    public List<Finding> excuseLowRates(List<Finding> findings, Map<PortRef, Double> provedGbps) {
        double wanted = gbps.orElse(Double.POSITIVE_INFINITY);
        return findings.stream()
                .map(finding -> Fault.isTrainedLow(finding) && provedGbps.getOrDefault(finding.ref(), 0.0) >= wanted
                        ? finding.withSeverity(Finding.Severity.INFO)
                        : finding)
                .toList();
    }

    private static boolean isPositive(OptionalDouble value) {
        return value.orElse(1) > 0 && Double.isFinite(value.orElse(1));
    }
}
