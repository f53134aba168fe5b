package rdmabench.model;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import rdmabench.result.LatencyResult;

/**
 * The distribution of a latency run, in microseconds. The optional parts are those that perftest's text may lack.
 *
 * @param oneWay whether each sample is half of a round trip
 * @param meanUs NaN if it was read from an old release of perftest, which prints none
 * @param percentiles the cumulative histogram, in ascending order from the minimum (0) to the maximum (100)
 * @param sampleMediansUs the medians of several short runs of this test, which show its spread; empty if it ran once
 */
public record Latency(
        boolean oneWay,
        long samples,
        double meanUs,
        OptionalDouble standardDeviationUs,
        OptionalDouble windowSeconds,
        List<Percentile> percentiles,
        List<Double> sampleMediansUs) {
    private static final double[] PERCENTS = {
        1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 98, 99, 99.5, 99.9, 99.95, 99.99, 99.999, 99.9999
    };

    /** This share of the samples took no longer than this. */
    public record Percentile(double percent, double us) {}

    public Latency(
            boolean oneWay,
            long samples,
            double meanUs,
            OptionalDouble standardDeviationUs,
            OptionalDouble windowSeconds,
            List<Percentile> percentiles) {
        this(oneWay, samples, meanUs, standardDeviationUs, windowSeconds, percentiles, List.of());
    }

    public static Latency of(LatencyResult result) {
        List<Percentile> percentiles = new ArrayList<>();
        percentiles.add(new Percentile(0, result.minNanos() / 1e3));
        for (double percent : PERCENTS) {
            // A finer tail than perftest's is given only where some sample lies beyond it.
            if (percent <= 99.9 || result.sampleCount() * (100 - percent) > 99.9) {
                double nanos = percent == 50 ? result.medianNanos() : result.percentileNanos(percent);
                percentiles.add(new Percentile(percent, nanos / 1e3));
            }
        }
        percentiles.add(new Percentile(100, result.maxNanos() / 1e3));
        return new Latency(
                result.isOneWay(),
                result.sampleCount(),
                result.meanNanos() / 1e3,
                OptionalDouble.of(result.standardDeviationNanos() / 1e3),
                OptionalDouble.of(result.sampleCount() / result.roundTripsPerSecond()),
                percentiles);
    }

    public Latency withSamples(List<Double> mediansUs) {
        return new Latency(
                oneWay, samples, meanUs, standardDeviationUs, windowSeconds, percentiles, List.copyOf(mediansUs));
    }

    /** Empty unless the histogram has this very point. A measured run has 0, 50, 90, 99, 99.9 and 100. */
    public OptionalDouble percentileUs(double percent) {
        return percentiles.stream()
                .filter(point -> point.percent() == percent)
                .mapToDouble(Percentile::us)
                .findFirst();
    }

    /** The median, or the mean where that is all there is. */
    public double typicalUs() {
        return percentileUs(50).orElse(meanUs);
    }
}
