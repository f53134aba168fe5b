package rdmabench.result;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** A link carries 50 Gb/s while another is loaded, and then 100 Gb/s alone. Messages are 1,000 bits. */
class SteadyRunTest {
    private static final SteadyRun.Span BUSY = new SteadyRun.Span(0, 3000);
    private static final SteadyRun.Span SHARED = BUSY.shared(new SteadyRun.Span(-500, 2000));

    private static Throughput slice(long messages, long nanos) {
        return new Throughput(125, messages, nanos, 0, 0);
    }

    @Test
    void slicesThatRanAloneAreLeftOut() {
        SteadyRun run = new SteadyRun(BUSY, 0, List.of(slice(50, 1000), slice(50, 1000), slice(100, 1000)));
        assertThat(run.slicesInside(SHARED)).containsExactly(slice(50, 1000), slice(50, 1000));
    }

    @Test
    void oneLongSliceGetsNoCreditForItsTimeAlone() {
        SteadyRun run = new SteadyRun(BUSY, 0, List.of(slice(200, 3000)));
        assertThat(run.slicesInside(SHARED)).isEmpty();
        assertThat(run.leastInside(SHARED, 100)).isEqualTo(slice(100, 2000));
    }

    @Test
    void runsThatNeverOverlapProveNothing() {
        SteadyRun run = new SteadyRun(BUSY, 0, List.of(slice(300, 3000)));
        assertThat(run.leastInside(BUSY.shared(new SteadyRun.Span(4000, 5000)), 100)
                        .messages())
                .isZero();
    }
}
