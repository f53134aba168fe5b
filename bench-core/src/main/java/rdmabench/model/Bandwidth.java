package rdmabench.model;

import java.util.List;
import java.util.OptionalDouble;
import rdmabench.result.Throughput;

/**
 * Payload over a measured window. A gigabit is 10^9 bits.
 *
 * @param windowSeconds empty for a figure that was read from perftest's text
 * @param samplesGbps the rates of several short samples of this test, which show its spread; empty if it was taken once
 */
public record Bandwidth(
        double gbps,
        double messagesPerSecond,
        OptionalDouble peakGbps,
        long messages,
        OptionalDouble windowSeconds,
        List<Slice> overTime,
        List<Double> samplesGbps) {
    /**
     * A stretch of the run.
     *
     * @param startSeconds from the start of the measurement
     * @param lowestGbps of the intervals that were merged into it
     */
    public record Slice(double startSeconds, double seconds, double gbps, double lowestGbps) {}

    public Bandwidth(
            double gbps,
            double messagesPerSecond,
            OptionalDouble peakGbps,
            long messages,
            OptionalDouble windowSeconds,
            List<Slice> overTime) {
        this(gbps, messagesPerSecond, peakGbps, messages, windowSeconds, overTime, List.of());
    }

    public static Bandwidth of(Throughput throughput) {
        double peak = throughput.peakMessagesPerSecond();
        return new Bandwidth(
                gbps(throughput.messagesPerSecond(), throughput.sizeBytes()),
                throughput.messagesPerSecond(),
                peak > 0 ? OptionalDouble.of(gbps(peak, throughput.sizeBytes())) : OptionalDouble.empty(),
                throughput.messages(),
                OptionalDouble.of(throughput.windowNanos() / 1e9),
                List.of());
    }

    public static double gbps(double messagesPerSecond, long sizeBytes) {
        return messagesPerSecond * sizeBytes * Byte.SIZE / 1e9;
    }

    public Bandwidth with(List<Slice> slices) {
        return new Bandwidth(gbps, messagesPerSecond, peakGbps, messages, windowSeconds, slices, samplesGbps);
    }

    public Bandwidth withSamples(List<Double> samples) {
        return new Bandwidth(
                gbps, messagesPerSecond, peakGbps, messages, windowSeconds, overTime, List.copyOf(samples));
    }
}
