package rdmabench.loop;

import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The samples of a latency run: each one exactly if the run is short, otherwise in a histogram of fixed size. */
public final class RoundTrips {
    private static final long LONGEST_NANOS = TimeUnit.DAYS.toNanos(1);
    private static final int SIGNIFICANT_DIGITS = 3;

    private final long[] samples;
    private final @Nullable Histogram histogram;
    private long count;
    private long sumNanos;
    private long minNanos = Long.MAX_VALUE;
    private long maxNanos;

    private RoundTrips(long[] samples, @Nullable Histogram histogram) {
        this.samples = samples;
        this.histogram = histogram;
    }

    public static RoundTrips exact(int capacity) {
        return new RoundTrips(new long[capacity], null);
    }

    public static RoundTrips summarised() {
        return new RoundTrips(new long[0], new Histogram(LONGEST_NANOS, SIGNIFICANT_DIGITS));
    }

    public void add(long nanos) {
        if (histogram == null) {
            samples[(int) count] = nanos;
        } else {
            histogram.recordValue(Math.min(nanos, LONGEST_NANOS));
        }
        count++;
        sumNanos += nanos;
        minNanos = Math.min(minNanos, nanos);
        maxNanos = Math.max(maxNanos, nanos);
    }

    public long count() {
        return count;
    }

    public long sumNanos() {
        return sumNanos;
    }

    public long minNanos() {
        return minNanos;
    }

    public long maxNanos() {
        return maxNanos;
    }

    /** In the order taken; empty for a summarised run. */
    public long[] samples() {
        return Arrays.copyOf(samples, (int) Math.min(count, samples.length));
    }

    public Optional<Histogram> histogram() {
        return Optional.ofNullable(histogram);
    }
}
