package rdmabench.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import rdmabench.loop.RoundTrips;

class LatencyResultTest {
    private static LatencyResult resultOf(RoundTrips trips, boolean oneWay, long... nanos) {
        Arrays.stream(nanos).forEach(trips::add);
        return new LatencyResult(8, trips, oneWay);
    }

    @Test
    void everySampleCounts() {
        LatencyResult result = resultOf(RoundTrips.exact(8), false, 2, 4, 4, 4, 5, 5, 7, 9);
        assertThat(List.of(result.minNanos(), result.maxNanos(), result.meanNanos(), result.medianNanos()))
                .containsExactly(2.0, 9.0, 5.0, 4.5);
        assertThat(result.standardDeviationNanos()).isEqualTo(2);
        assertThat(result.percentileNanos(99)).isEqualTo(9);
    }

    @Test
    void oneWayFiguresAreHalvedButTheRateIsNot() {
        LatencyResult result = resultOf(RoundTrips.exact(2), true, 3000, 1000);
        assertThat(result.samplesNanos(false)).containsExactly(1500, 500);
        assertThat(result.samplesNanos(true)).containsExactly(500, 1500);
        assertThat(result.standardDeviationNanos()).isEqualTo(500);
        assertThat(result.roundTripsPerSecond()).isEqualTo(500_000);
    }

    @Test
    void percentilesTakeTheNearestRank() {
        LatencyResult result = resultOf(
                RoundTrips.exact(1000), false, LongStream.rangeClosed(1, 1000).toArray());
        assertThat(result.percentileNanos(99)).isEqualTo(990);
        assertThat(result.percentileNanos(99.9)).isEqualTo(999);
    }

    @Test
    void aHistogramAgreesWithTheSamplesToThreeDigits() {
        long[] nanos = new Random(1)
                .doubles(200_000)
                .mapToLong(u -> (long) (1000 / Math.sqrt(u + 1e-9)))
                .toArray();
        LatencyResult exact = resultOf(RoundTrips.exact(nanos.length), true, nanos);
        LatencyResult summary = resultOf(RoundTrips.summarised(), true, nanos);
        assertThat(List.of(summary.minNanos(), summary.maxNanos(), summary.meanNanos()))
                .containsExactly(exact.minNanos(), exact.maxNanos(), exact.meanNanos());
        assertThat(summary.medianNanos()).isCloseTo(exact.medianNanos(), withinPercentage(0.1));
        assertThat(summary.percentileNanos(99.9)).isCloseTo(exact.percentileNanos(99.9), withinPercentage(0.1));
        assertThat(summary.standardDeviationNanos()).isCloseTo(exact.standardDeviationNanos(), withinPercentage(0.1));
    }

    @Test
    void noSampleIsNoResult() {
        assertThatThrownBy(() -> resultOf(RoundTrips.exact(0), false)).hasMessageContaining("no round trip");
    }
}
