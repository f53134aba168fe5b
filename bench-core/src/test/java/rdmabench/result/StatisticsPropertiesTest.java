package rdmabench.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.LongSummaryStatistics;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import rdmabench.loop.RoundTrips;

/** The statistics of any samples, held against their definitions. */
class StatisticsPropertiesTest {
    private static final long AN_HOUR_NANOS = 3_600_000_000_000L;

    private static LatencyResult resultOf(RoundTrips trips, List<Long> nanos) {
        nanos.forEach(trips::add);
        return new LatencyResult(8, trips, false);
    }

    @Property(seed = "1")
    void aPercentileIsTheSmallestSampleThatCoversItsShare(
            @ForAll @Size(min = 1, max = 300) List<@LongRange(min = 1, max = AN_HOUR_NANOS) Long> nanos,
            @ForAll @DoubleRange(min = 0.01, max = 100) double percent) {
        double value = resultOf(RoundTrips.exact(nanos.size()), nanos).percentileNanos(percent);
        double share = percent * nanos.size() / 100;

        assertThat(nanos).contains((long) value);
        assertThat((double) nanos.stream().filter(sample -> sample <= value).count())
                .isGreaterThan(share - 1e-6);
        assertThat((double) nanos.stream().filter(sample -> sample < value).count())
                .isLessThan(share);
    }

    @Property(seed = "2")
    void noSampleIsDropped(
            @ForAll @Size(min = 1, max = 300) List<@LongRange(min = 1, max = AN_HOUR_NANOS) Long> nanos) {
        LongSummaryStatistics all = nanos.stream().mapToLong(sample -> sample).summaryStatistics();

        for (RoundTrips trips : List.of(RoundTrips.exact(nanos.size()), RoundTrips.summarised())) {
            LatencyResult result = resultOf(trips, nanos);

            assertThat(result.minNanos()).isEqualTo((double) all.getMin());
            assertThat(result.maxNanos()).isEqualTo((double) all.getMax());
            assertThat(result.meanNanos()).isCloseTo(all.getAverage(), withinPercentage(1e-9));
            assertThat(result.medianNanos()).isBetween(result.minNanos(), result.percentileNanos(99.9));
        }
    }

    @Property(seed = "3")
    void theDeviationDoesNotDependOnTheLinksDelay(
            @ForAll @Size(min = 1, max = 300) List<@LongRange(min = 1, max = 100_000) Long> nanos,
            @ForAll @LongRange(min = 0, max = AN_HOUR_NANOS) long delayNanos) {
        List<Long> later = nanos.stream().map(sample -> sample + delayNanos).toList();

        assertThat(resultOf(RoundTrips.exact(nanos.size()), later).standardDeviationNanos())
                .isCloseTo(resultOf(RoundTrips.exact(nanos.size()), nanos).standardDeviationNanos(), within(0.01));
    }
}
