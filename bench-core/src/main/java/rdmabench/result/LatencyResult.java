package rdmabench.result;

import java.util.Arrays;
import java.util.Optional;
import org.HdrHistogram.Histogram;
import rdmabench.loop.RoundTrips;
import rdmabench.os.RunException;

/**
 * The statistics of a latency run, over all of its samples. Sends and writes give half of each round trip; reads and
 * atomics give the whole.
 */
public final class LatencyResult {
    private final int sizeBytes;
    private final RoundTrips roundTrips;
    private final int tripsPerSample;
    private final long[] sorted;

    public LatencyResult(int sizeBytes, RoundTrips roundTrips, boolean oneWay) {
        if (roundTrips.count() == 0) {
            throw new RunException("no round trip completed in the measured window");
        }
        this.sizeBytes = sizeBytes;
        this.roundTrips = roundTrips;
        this.tripsPerSample = oneWay ? 2 : 1;
        this.sorted = roundTrips.samples();
        Arrays.sort(sorted);
    }

    public int sizeBytes() {
        return sizeBytes;
    }

    public boolean isOneWay() {
        return tripsPerSample == 2;
    }

    public long sampleCount() {
        return roundTrips.count();
    }

    public double minNanos() {
        return scaled((double) roundTrips.minNanos());
    }

    public double maxNanos() {
        return scaled((double) roundTrips.maxNanos());
    }

    public double meanNanos() {
        return scaled((double) roundTrips.sumNanos() / roundTrips.count());
    }

    public double roundTripsPerSecond() {
        return roundTrips.count() * 1e9 / roundTrips.sumNanos();
    }

    public double medianNanos() {
        if (sorted.length == 0) {
            return percentileNanos(50);
        }
        return scaled((sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2.0);
    }

    /** The smallest sample that at least this share of the samples does not exceed. */
    public double percentileNanos(double percent) {
        Optional<Histogram> histogram = roundTrips.histogram();
        if (histogram.isPresent()) {
            return scaled((double) Math.clamp(
                    histogram.get().getValueAtPercentile(percent), roundTrips.minNanos(), roundTrips.maxNanos()));
        }
        // 99.9 has no exact binary form, which must not push a whole rank up.
        int rank = (int) Math.ceil(percent * sorted.length / 100 - 1e-7);
        return scaled((double) sorted[Math.max(1, rank) - 1]);
    }

    public double standardDeviationNanos() {
        Optional<Histogram> histogram = roundTrips.histogram();
        if (histogram.isPresent()) {
            return scaled(histogram.get().getStdDeviation());
        }
        double mean = (double) roundTrips.sumNanos() / sorted.length;
        double squares = 0;
        for (long sample : sorted) {
            squares += (sample - mean) * (sample - mean);
        }
        return scaled(Math.sqrt(squares / sorted.length));
    }

    /** Every sample, as taken or in ascending order; empty for a run that kept only a histogram. */
    public double[] samplesNanos(boolean ascending) {
        long[] samples = ascending ? sorted : roundTrips.samples();
        double[] scaled = new double[samples.length];
        Arrays.setAll(scaled, i -> scaled((double) samples[i]));
        return scaled;
    }

    private double scaled(double roundTripNanos) {
        return roundTripNanos / tripsPerSample;
    }
}
