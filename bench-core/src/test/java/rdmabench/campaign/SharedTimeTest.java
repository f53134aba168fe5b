package rdmabench.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import rdmabench.model.Bandwidth;
import rdmabench.result.SteadyRun;
import rdmabench.result.Throughput;

/** Messages are 1,000 bits, and counts are a microsecond apart. So a step of 100 messages is 100 Gb/s. */
class SharedTimeTest {
    private static SteadyRun run(long fromMicros, Long... completed) {
        long nanos = 1000L * (completed.length - 1);
        return new SteadyRun(
                List.of(new Throughput(125, completed[completed.length - 1], nanos, 0, 0)),
                new SteadyRun.Span(1000 * fromMicros, 1000 * fromMicros + nanos),
                List.of(completed));
    }

    @Test
    void timeThatALinkHadToItselfDoesNotCount() {
        SharedTime shared = SharedTime.of(List.of(run(0, 0L, 100L, 150L), run(1, 0L, 50L, 150L)), 150)
                .orElseThrow();
        assertThat(shared.overlapped()).isTrue();
        assertThat(shared.rates()).extracting(Bandwidth::gbps).containsExactly(50.0, 50.0);
    }

    @Test
    void linksThatDoNotSlowEachOtherKeepTheirOwnRates() {
        assertThat(SharedTime.of(List.of(run(0, 0L, 100L, 200L), run(1, 0L, 100L, 200L)), 200))
                .isEmpty();
    }

    @Test
    void runsThatNeverMetProveOnlyWhatOneCarried() {
        SharedTime shared =
                SharedTime.of(List.of(run(0, 0L, 100L), run(1, 0L, 100L)), 200).orElseThrow();
        assertThat(shared.overlapped()).isFalse();
        assertThat(shared.rates()).extracting(Bandwidth::gbps).containsExactly(50.0, 50.0);
    }
}
