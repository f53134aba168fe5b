package rdmabench.model;

import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import rdmabench.spec.TestSpec;

/**
 * One test at one size in one direction. It has either a bandwidth or a latency.
 *
 * @param operation an {@link Operation} in lower case, or {@code tcp}
 * @param transport a {@link Transport} in lower case, or {@code tcp}
 * @param variant tells it from a run's others of the same kind, such as {@code GPU memory} or {@code 8 streams}
 * @param streams queue pairs or TCP connections
 * @param ceilingGbps the most that this size and flow could reach
 */
public record Measurement(
        String operation,
        String transport,
        int sizeBytes,
        Flow flow,
        Optional<String> variant,
        int streams,
        int threads,
        Optional<Bandwidth> bandwidth,
        Optional<Latency> latency,
        OptionalDouble ceilingGbps) {
    public Measurement {
        if (bandwidth.isPresent() == latency.isPresent()) {
            throw new IllegalArgumentException("a measurement has either a bandwidth or a latency");
        }
    }

    public static Measurement of(TestSpec test, int sizeBytes, Flow flow, Bandwidth bandwidth) {
        return of(test, sizeBytes, flow, Optional.of(bandwidth), Optional.empty());
    }

    public static Measurement of(TestSpec test, int sizeBytes, Flow flow, Latency latency) {
        return of(test, sizeBytes, flow, Optional.empty(), Optional.of(latency));
    }

    private static Measurement of(
            TestSpec test, int sizeBytes, Flow flow, Optional<Bandwidth> bandwidth, Optional<Latency> latency) {
        return new Measurement(
                test.workload().operation().name().toLowerCase(Locale.ROOT),
                test.workload().transport().name().toLowerCase(Locale.ROOT),
                sizeBytes,
                flow,
                Optional.empty(),
                test.queues().qps(),
                test.placement().threads(),
                bandwidth,
                latency,
                OptionalDouble.empty());
    }

    public Measurement withVariant(String name) {
        return new Measurement(
                operation,
                transport,
                sizeBytes,
                flow,
                Optional.of(name),
                streams,
                threads,
                bandwidth,
                latency,
                ceilingGbps);
    }

    public Measurement withCeiling(double gbps) {
        return new Measurement(
                operation,
                transport,
                sizeBytes,
                flow,
                variant,
                streams,
                threads,
                bandwidth,
                latency,
                OptionalDouble.of(gbps));
    }
}
