package rdmabench.endpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.control.PeerState;
import rdmabench.loop.ScriptedLoop;
import rdmabench.os.ManualClock;
import rdmabench.os.RunException;
import rdmabench.result.BandwidthResult;
import rdmabench.result.Throughput;
import rdmabench.spec.RunLength;

/** Runs a watchdog and its timekeeper over a scripted sender. The sender acts once a millisecond while the watchdog sleeps. */
class WatchdogTest {
    private static final long MILLI = 1_000_000;
    private static final RunLength COUNTED = new RunLength.Counted(1_000_000);

    private final ScriptedLoop loop = new ScriptedLoop().start(0);
    private final List<Throughput> intervals = new ArrayList<>();
    private final List<Long> standstillMillis = new ArrayList<>();
    private final List<Meter.Reading> counts = new ArrayList<>();
    private LongConsumer eachMilli = this::flow;
    private long cpuNanos;
    private long stopAtMillis = Long.MAX_VALUE;
    private PeerState peer = PeerState.SILENT;
    private boolean receives;

    private final ManualClock clock = new ManualClock() {
        @Override
        public void sleep(long nanos) {
            long end = nanos() + nanos;
            for (long millis = nanos() / MILLI + 1; millis * MILLI <= end; millis++) {
                eachMilli.accept(millis);
            }
            set(Math.max(nanos(), end));
        }
    };

    private final Oversight oversight = new Oversight() {
        @Override
        public void ready() {}

        @Override
        public PeerState peerState() {
            return peer;
        }

        @Override
        public boolean stopRequested() {
            return clock.nanos() / MILLI >= stopAtMillis;
        }

        @Override
        public void interval(BandwidthResult result) {
            intervals.add(result.sent().orElseThrow());
        }

        @Override
        public void standstill(long nanos) {
            standstillMillis.add(nanos / MILLI);
        }

        @Override
        public void timedCount(long nanos, long messages) {
            counts.add(new Meter.Reading(nanos, messages, 0));
        }
    };

    /** The link carries 10 messages a millisecond. */
    private void flow(long millis) {
        loop.poll(millis * MILLI, 10 * millis);
    }

    /** Returns the timekeeper once the run is stopped. Nothing may complete for 2 s. */
    private Timekeeper watch(RunLength length) {
        Meter meter = new Meter(List.of(new Meter.Source(loop.tally, () -> cpuNanos, () -> 0)), true, clock);
        Meter none = MeterTest.meter(clock);
        Timekeeper keeper =
                new Timekeeper(length, 1, receives ? none : meter, receives ? meter : none, oversight, clock);
        Watchdog.Target run = new Watchdog.Target() {
            @Override
            public void stop() {}

            @Override
            public RunException missingMessages(String observation) {
                return new RunException(observation);
            }
        };
        Watchdog watchdog = new Watchdog(
                List.of(new Standstill(meter)), keeper, oversight, Duration.ofSeconds(2), Duration.ZERO, run, clock);
        watchdog.arm();
        watchdog.watch();
        return keeper;
    }

    private void assertFailsAt(long millis, String cause) {
        assertThatThrownBy(() -> watch(COUNTED)).hasMessageContaining(cause);
        assertThat(clock.nanos()).isEqualTo(millis * MILLI);
    }

    @Test
    void aTimedRunLeavesOutItsMargins() {
        Timekeeper keeper = watch(new RunLength.Timed(Duration.ofSeconds(4), Duration.ofSeconds(1)));

        assertThat(keeper.window().orElseThrow().sent()).contains(new Throughput(1, 20_000, 2000 * MILLI, 0, 0));
        assertThat(clock.nanos()).isEqualTo(4000 * MILLI);
    }

    @Test
    void aLoopThatLosesItsCpuRaisesNoIntervalAboveTheLink() {
        eachMilli = millis -> {
            if (millis % 130 < 70) {
                flow(millis);
            }
        };
        stopAtMillis = 2000;
        watch(new RunLength.Endless(Duration.ofMillis(100)));

        assertThat(intervals).hasSizeGreaterThan(10).allMatch(interval -> interval.messagesPerSecond() == 10_000);
        assertThat(counts).hasSizeGreaterThan(10).allMatch(count -> count.messages() * MILLI == 10 * count.nanos());
    }

    @Test
    void intervalsGoOnWhileTheLoopIsStuck() {
        eachMilli = _ -> {};
        stopAtMillis = 1500;
        watch(new RunLength.Endless(Duration.ofMillis(100)));

        assertThat(intervals).extracting(Throughput::messages).containsExactly(0L);
    }

    @Test
    void aStandstillCountsWhileTheLoopPolls() {
        eachMilli = millis -> loop.poll(millis * MILLI, millis <= 300 ? Math.min(millis, 100) : millis);
        stopAtMillis = 500;
        watch(COUNTED);

        assertThat(standstillMillis).containsExactly(50L, 100L, 150L, 200L);
    }

    @ParameterizedTest
    @CsvSource({"1000000, 3", "0, 0"})
    void withoutPollsAStandstillCountsOnlyIfTheThreadRuns(long cpuNanosPerMilli, int reports) {
        eachMilli = _ -> cpuNanos += cpuNanosPerMilli;
        stopAtMillis = 250;
        watch(COUNTED);

        assertThat(standstillMillis).isEqualTo(List.of(50L, 100L, 150L).subList(0, reports));
    }

    @Test
    void aRunFailsOnceNothingHasCompletedForTheTimeout() {
        eachMilli = millis -> loop.poll(millis * MILLI, Math.min(millis, 100));

        assertFailsAt(2150, "nothing has completed for 2 s");
    }

    @Test
    void theTimeInWhichTheProcessWasStoppedIsNoTimeout() {
        eachMilli = millis -> clock.set(millis == 1 ? 60_000 * MILLI : clock.nanos());

        assertFailsAt(62_000, "nothing has completed for 2 s");
    }

    @Test
    void aPeerThatLeftEndsTheRunAfterHalfASecond() {
        peer = PeerState.GONE;

        assertFailsAt(550, "the peer closed");
    }

    @Test
    void aReceiverGivesUpSoonAfterItsPeerHasFinished() {
        receives = true;
        peer = PeerState.WAITING;
        eachMilli = millis -> loop.poll(millis * MILLI, 0);

        assertFailsAt(550, "the peer has finished sending");
    }
}
