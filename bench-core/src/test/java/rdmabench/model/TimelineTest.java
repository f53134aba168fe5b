package rdmabench.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.junit.jupiter.api.Test;

class TimelineTest {
    @Test
    void aLongRunStaysBoundedAndKeepsItsDipAndItsMean() {
        Timeline timeline = new Timeline();
        for (int second = 0; second < 100_001; second++) {
            timeline.add(second, 1, second == 777 ? 3 : 100);
        }
        List<Bandwidth.Slice> slices = timeline.slices();
        assertThat(slices).hasSizeBetween(Timeline.MAX_SLICES / 2, Timeline.MAX_SLICES);
        assertThat(slices)
                .filteredOn(slice -> slice.lowestGbps() == 3)
                .singleElement()
                .satisfies(slice ->
                        assertThat(777.0).isBetween(slice.startSeconds(), slice.startSeconds() + slice.seconds()));
        assertThat(slices.stream()
                        .mapToDouble(slice -> slice.gbps() * slice.seconds())
                        .sum())
                .isCloseTo(100_000 * 100 + 3, within(1e-3));
    }
}
