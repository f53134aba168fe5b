package rdmabench.model;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * What was measured between two ports.
 *
 * @param a the client's end
 * @param b the server's end
 * @param settings how the traffic ran, by a name for people, such as {@code MTU} or {@code traffic class}
 * @param ceiling for large writes, one way
 * @param bitErrorRate the bound that the clean bits support with 95% confidence
 */
public record LinkResult(
        PortRef a,
        PortRef b,
        Map<String, String> settings,
        Optional<Ceiling> ceiling,
        OptionalDouble bitErrorRate,
        Optional<Endurance> endurance,
        List<Measurement> measurements) {
    /** The setting that names a pair's rail in a fabric test. */
    public static final String RAIL = "rail";

    /** The setting that holds a finding's code, where a fabric test could not measure this direction. */
    public static String failureKey(Flow flow) {
        return flow == Flow.A_TO_B ? "failure out" : "failure back";
    }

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
}
