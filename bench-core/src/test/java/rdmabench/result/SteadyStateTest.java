package rdmabench.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.loop.ProgressLog;
import rdmabench.os.ManualClock;

/** Runs senders on a modelled link that carries one message every 10 us: 100,000 a second. */
class SteadyStateTest {
    private static final long MESSAGE_NANOS = 10_000;
    private static final long POLL_NANOS = 1000;
    private static final Throughput WHOLE = new Throughput(1, 1, 1, 0, 0);

    /** The last thread does not run from {@code awayFrom} to {@code awayUntil}. */
    private static List<Throughput> run(
            int threads, int window, int windows, long roundTripNanos, long awayFrom, long awayUntil) {
        long total = (long) window * windows;
        return run(
                () -> ProgressLog.ofBursts(total, window),
                threads,
                window,
                total,
                roundTripNanos,
                0,
                now -> now >= awayFrom && now < awayUntil);
    }

    private static List<Throughput> run(
            Supplier<ProgressLog> log,
            int threads,
            int window,
            long total,
            long roundTripNanos,
            long sleepNanos,
            LongPredicate away) {
        ManualClock clock = new ManualClock();
        List<ProgressLog> logs = new ArrayList<>();
        List<ArrayDeque<Long>> inFlight = new ArrayList<>();
        for (int thread = 0; thread < threads; thread++) {
            logs.add(log.get());
            inFlight.add(new ArrayDeque<>());
        }
        long[] completed = new long[threads];
        long linkFreeAt = 0;
        long left = total * threads;
        for (long now = 0; left > 0; now += POLL_NANOS) {
            for (int thread = 0; thread < threads; thread++) {
                if (thread == threads - 1 && away.test(now)) {
                    continue;
                }
                ArrayDeque<Long> due = inFlight.get(thread);
                while (!due.isEmpty() && due.getFirst() <= now) {
                    due.removeFirst();
                    completed[thread]++;
                    left--;
                }
                if (logs.get(thread).isNear(completed[thread])) {
                    clock.set(now);
                    logs.get(thread).drained(now, completed[thread], clock);
                }
                while (due.size() < window && completed[thread] + due.size() < total) {
                    linkFreeAt = Math.max(linkFreeAt, now) + MESSAGE_NANOS;
                    due.add(linkFreeAt + roundTripNanos);
                }
            }
        }
        return SteadyState.of(logs, WHOLE, sleepNanos).slices();
    }

    @ParameterizedTest
    @CsvSource({
        "1, 16, 2000, 0, 9",
        "1, 10000, 2, 50000000, 1",
        "1, 10000, 4, 50000000, 2",
        "1, 800, 30, 4000000, 9",
        "2, 400, 30, 4000000, 9",
        "4, 2500, 4, 50000000, 1"
    })
    void deepQueuesReadTheRateOfTheLink(int threads, int window, int windows, long roundTripNanos, int slices) {
        assertThat(run(threads, window, windows, roundTripNanos, 0, 0))
                .hasSize(slices)
                .allSatisfy(slice -> assertThat(slice.messagesPerSecond()).isCloseTo(100_000, within(100.0)));
    }

    @ParameterizedTest
    @CsvSource({"1, 3", "1, 25", "3, 4", "3, 25"})
    void shallowQueuesReadOneWindowForEachRoundTrip(int threads, int windows) {
        assertThat(run(threads, 100, windows, 9_990_000, 0, 0))
                .isNotEmpty()
                .allSatisfy(slice -> assertThat(slice.messagesPerSecond()).isCloseTo(threads * 10_000, within(30.0)));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void theBacklogOfAThreadThatWasNotRunningRaisesNoSlice(int threads) {
        for (long from = 1_000_000; from < 100_000_000; from += 7_300_000) {
            assertThat(run(threads, 800, 12, 1_000_000, from, from + 11_000_000))
                    .isNotEmpty()
                    .allSatisfy(slice -> assertThat(slice.messagesPerSecond()).isLessThan(100_500));
        }
    }

    @ParameterizedTest
    @CsvSource({"2500, 0", "2500, 100000", "20000, 0", "20000, 100000", "100000, 100000"})
    void aStreamShorterThanItsQueuesIsStillCutIntoSlices(long total, long sleepNanos) {
        LongPredicate asleep = now -> sleepNanos > 0 && (now % 157_000 != 0 || now % 9_000_000 < 2_000_000);
        assertThat(run(() -> ProgressLog.ofStream(total, 4300, 1), 1, 4300, total, 2_000_000, sleepNanos, asleep))
                .hasSizeBetween(5, 9)
                .allSatisfy(slice ->
                        assertThat(slice.messages()).isCloseTo(slice.windowNanos() / MESSAGE_NANOS, within(1L)));
    }

    @Test
    void aSleepingLoopReadsOneBurstForEachRoundTrip() {
        assertThat(run(() -> ProgressLog.ofBursts(192, 16), 1, 16, 192, 20_000_000, 100_000, now -> now % 157_000 != 0))
                .hasSize(9)
                .allSatisfy(slice -> assertThat(slice.messagesPerSecond()).isCloseTo(796, within(8.0)));
    }

    @Test
    void aRunThatFitsInTheQueuesOnceHasNoSteadyPart() {
        assertThat(run(1, 100, 1, 1_000_000, 0, 0)).containsExactly(WHOLE);
    }
}
