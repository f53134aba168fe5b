package rdmabench.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.loop.ScriptedLoop;
import rdmabench.os.Clock;
import rdmabench.os.ManualClock;
import rdmabench.result.Throughput;

class MeterTest {
    private final ManualClock clock = new ManualClock();

    static Meter meter(Clock clock, ScriptedLoop... loops) {
        return new Meter(
                Stream.of(loops)
                        .map(loop -> new Meter.Source(loop.tally, () -> 0, () -> 0))
                        .toList(),
                true,
                clock);
    }

    @Test
    void aCountedRunLastsFromTheFirstStartToTheLastEnd() {
        clock.set(5000);
        Meter meter = meter(
                clock,
                new ScriptedLoop().start(100).finish(900, 10),
                new ScriptedLoop().start(200).finish(1100, 30));

        assertThat(meter.whole(8, 0)).contains(new Throughput(8, 40, 1000, 0, 0));
    }

    @ParameterizedTest
    @CsvSource({"500, 99, 500", "5, 100, 1000"})
    void onlyASlowFirstPostIsLeftOut(long firstPostNanos, long messages, long windowNanos) {
        clock.set(5000);
        Meter meter = meter(
                clock,
                new ScriptedLoop().start(0).firstPostEnds(firstPostNanos, 1).finish(1000, 100));

        assertThat(meter.whole(8, 0)).contains(new Throughput(8, messages, windowNanos, 0, 0));
    }

    @Test
    void aReadingHasTheLoopsOwnTimesHoweverLateItIsTaken() {
        ScriptedLoop first = new ScriptedLoop().start(0);
        ScriptedLoop second = new ScriptedLoop().start(0);
        Meter meter = meter(clock, first, second);
        meter.ask();
        first.poll(1000, 10).poll(9000, 90);
        assertThat(meter.hasAnswered()).isFalse();
        second.poll(3000, 30);
        clock.set(10_000);

        assertThat(meter.hasAnswered()).isTrue();
        assertThat(meter.answer()).isEqualTo(new Meter.Reading(2000, 40, 0));
    }
}
