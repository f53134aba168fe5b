package rdmabench.model;

import rdmabench.spec.Metric;

/** What a measurement tests, apart from its ports, direction and size. */
public record TestKind(
        Measurement.Verb operation,
        Measurement.Protocol transport,
        Metric metric,
        Measurement.Purpose purpose,
        Measurement.Memory memory) {
    public static TestKind of(Measurement measurement) {
        return new TestKind(
                measurement.operation(),
                measurement.transport(),
                measurement.latency().isPresent() ? Metric.LATENCY : Metric.BANDWIDTH,
                measurement.purpose(),
                measurement.memory());
    }

    /** A retest measures the same thing as the first try. */
    public TestKind withoutRetest() {
        return purpose == Measurement.Purpose.RETEST || purpose == Measurement.Purpose.RETEST_ALONE
                ? new TestKind(operation, transport, metric, Measurement.Purpose.FIRST_TRY, memory)
                : this;
    }
}
