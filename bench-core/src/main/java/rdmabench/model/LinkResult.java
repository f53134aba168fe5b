package rdmabench.model;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * What was measured between two ports.
 *
 * @param a the client's end
 * @param b the server's end
 * @param rail the name of the network that both ports are on
 * @param settings how the traffic ran, by a name for people, such as {@code MTU} or {@code traffic class}
 * @param ceiling for large writes, one way
 * @param bitErrorRate an upper bound with 95% confidence, from the bits that arrived without error
 * @param failures the directions that could not be measured
 */
public record LinkResult(
        PortRef a,
        PortRef b,
        Optional<String> rail,
        Map<String, String> settings,
        Optional<Ceiling> ceiling,
        OptionalDouble bitErrorRate,
        Optional<Endurance> endurance,
        List<Measurement> measurements,
        List<Failure> failures) {
    /**
     * A direction in which a test failed, and gave no figure.
     *
     * @param code that of the {@link Finding}
     */
    public record Failure(Flow flow, String code) {}

    /**
     * What a soak adds. Its intervals are the measurements' {@link Bandwidth#overTime}.
     *
     * @param omittedEvents those left out to keep the document bounded
     */
    public record Endurance(
            double worstIntervalGbps,
            double longestStallSeconds,
            long verifiedBytes,
            long reconnections,
            long omittedEvents) {}

    /** A link with no rail and no failure. */
    public LinkResult(
            PortRef a,
            PortRef b,
            Map<String, String> settings,
            Optional<Ceiling> ceiling,
            OptionalDouble bitErrorRate,
            Optional<Endurance> endurance,
            List<Measurement> measurements) {
        this(a, b, Optional.empty(), settings, ceiling, bitErrorRate, endurance, measurements, List.of());
    }

    public LinkResult withRail(String name) {
        return new LinkResult(
                a, b, Optional.of(name), settings, ceiling, bitErrorRate, endurance, measurements, failures);
    }

    public LinkResult withFailure(Flow flow, String code) {
        List<Failure> all = Stream.concat(failures.stream(), Stream.of(new Failure(flow, code)))
                .toList();
        return new LinkResult(a, b, rail, settings, ceiling, bitErrorRate, endurance, measurements, all);
    }

    /** The port that a one-way flow leaves. */
    public PortRef source(Flow flow) {
        return flow == Flow.B_TO_A ? b : a;
    }

    /** The port that a one-way flow arrives at. */
    public PortRef destination(Flow flow) {
        return flow == Flow.B_TO_A ? a : b;
    }
}
