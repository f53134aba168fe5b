package rdmabench.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import rdmabench.os.Clock;
import rdmabench.os.ManualClock;
import rdmabench.verbs.Rotation;
import rdmabench.verbs.ScriptedQueues;

/** On a CQ that is polled four entries at a time. */
class SenderTest {
    private static final long ONE = SendLane.id(0, 1);
    private static final long MILLI = 1_000_000;

    private final Arena arena = Arena.ofAuto();
    private final ScriptedQueues queues = new ScriptedQueues(arena, 4);
    private final ManualClock clock = new ManualClock();

    private Sender sender(SendRules rules, Pacer pacer, Clock time) {
        SendLane lane = new SendLane(0, queues.sendList(), Rotation.fixed(0), Rotation.fixed(0), rules);
        return new Sender(List.of(lane), List.of(), queues.completions(), pacer, null, null, time);
    }

    private void reapAt(Sender sender, long nanos, long... ids) {
        clock.set(nanos);
        queues.pollsFind(ids);
        sender.reap();
    }

    @Test
    void keepsItsQueueFullAndEndsAtTheLastCompletion() {
        Sender sender = sender(new SendRules(5, 3, 1, 1), null, clock);
        clock.set(100);
        sender.start();
        sender.fill();
        assertThat(queues.posts()).isEqualTo(3);

        reapAt(sender, 200, ONE);
        sender.fill();
        assertThat(queues.posts()).isEqualTo(4);

        reapAt(sender, 300, ONE, ONE, ONE);
        sender.fill();
        assertThat(queues.posts()).isEqualTo(5);
        assertThat(sender.tally().hasFinished()).isFalse();

        reapAt(sender, 450, ONE);
        Tally tally = sender.tally();
        assertThat(List.of(tally.startNanos(), tally.endNanos(), tally.messages()))
                .containsExactly(100L, 450L, 5L);
    }

    @Test
    void oneCompletionCountsForItsUnsignalledMessages() {
        Sender sender = sender(new SendRules(1000, 128, 1, 100), null, clock);
        sender.fill();
        reapAt(sender, 1, SendLane.id(0, 100));
        sender.fill();

        assertThat(sender.tally().messages()).isEqualTo(100);
        assertThat(queues.posts()).isEqualTo(228);
    }

    @Test
    void aRateLimitMakesUpForAShortPauseButNotForALongOne() {
        Sender sender = sender(new SendRules(Long.MAX_VALUE, 10_000, 1, 1), new Pacer(1000, 1), clock);
        sender.start();
        List<Integer> posts = new ArrayList<>();
        for (long millis : List.of(0L, 1L, 5L, 2005L, 2006L, 2010L)) {
            clock.set(millis * MILLI + MILLI / 2);
            sender.fill();
            posts.add(queues.posts());
        }

        assertThat(posts).containsExactly(0, 1, 5, 12, 13, 17);
    }

    @Test
    void itsTimedCountWaitsUntilABacklogIsCleared() {
        Sender sender = sender(new SendRules(100, 16, 1, 1), null, clock);
        TimedCount count = sender.tally().timedCount();
        count.ask();

        reapAt(sender, 10, ONE, ONE, ONE, ONE);
        assertThat(count.isAsked()).isTrue();
        reapAt(sender, 20, ONE);
        reapAt(sender, 3 * MILLI);

        assertThat(count.isAsked()).isFalse();
        assertThat(List.of(count.nanos(), count.messages())).containsExactly(20L, 5L);
    }

    @Test
    void itsTimedCountIsTakenJustAsAGroupOfMessagesCompletes() {
        long group = SendLane.id(0, 100);
        Sender sender = sender(new SendRules(1000, 128, 1, 100), null, clock);
        TimedCount count = sender.tally().timedCount();
        count.ask();

        reapAt(sender, MILLI);
        // The thread had no CPU when the first group completed at 17 ms.
        reapAt(sender, 25 * MILLI, group);
        reapAt(sender, 34 * MILLI - 100);
        assertThat(count.isAsked()).isTrue();
        reapAt(sender, 34 * MILLI, group);

        assertThat(count.isAsked()).isFalse();
        assertThat(List.of(count.nanos(), count.messages())).containsExactly(34 * MILLI, 200L);
    }

    @Test
    void whenNothingCompletesItsTimedCountHasTheFirstPollsTime() {
        Sender sender = sender(new SendRules(100, 16, 1, 1), null, clock);
        TimedCount count = sender.tally().timedCount();
        count.ask();

        reapAt(sender, 10);
        reapAt(sender, MILLI);
        assertThat(count.isAsked()).isTrue();
        reapAt(sender, 3 * MILLI);

        assertThat(count.isAsked()).isFalse();
        assertThat(List.of(count.nanos(), count.messages())).containsExactly(10L, 0L);
    }

    @Test
    void aBacklogIsNotClearedBeforeTheQueueIsFilledAgain() {
        List<Integer> postsAtPolls = new ArrayList<>();
        Stop stop = new Stop();
        stop.request();
        // A sender that is asked reads the clock before and after each poll.
        Clock script = new Clock() {
            @Override
            public long nanos() {
                postsAtPolls.add(queues.posts());
                queues.pollsFind(postsAtPolls.size() < 9 ? new long[] {ONE, ONE, ONE, ONE} : new long[0]);
                return 0;
            }
        };
        Sender sender = sender(new SendRules(100, 16, 1, 1), null, script);
        sender.tally().timedCount().ask();

        new BandwidthLoop(sender, null, null, 0, clock, stop).run();

        assertThat(postsAtPolls.stream().distinct()).containsExactly(0, 1, 16, 20, 24);
    }

    @Test
    void aSleepingLoopSleepsOnlyWhenItFindsNothing() {
        Sender sender = sender(new SendRules(3, 1, 1, 1), null, clock);
        Clock sleeper = new Clock() {
            @Override
            public void sleep(long nanos) {
                clock.sleep(nanos);
                queues.pollsFind(ONE);
            }
        };

        new BandwidthLoop(sender, null, null, 100_000, sleeper, new Stop()).run();

        assertThat(sender.tally().endNanos()).isEqualTo(100_000);
    }

    @Test
    void creditWritesWaitForRoomInTheSendQueue() {
        MemorySegment count = arena.allocate(ValueLayout.JAVA_INT);
        CreditWriter credits = new CreditWriter(queues.sendList(), count.address(), 30);
        Sender sender = new Sender(List.of(), List.of(credits), queues.completions(), null, null, null, clock);
        for (long received = 1; received <= 1000; received++) {
            credits.onReceive(received);
        }
        assertThat(queues.posts()).isEqualTo(CreditWriter.MAX_IN_FLIGHT);

        reapAt(sender, 1, SendLane.id(0, 0));

        assertThat(queues.posts()).isEqualTo(CreditWriter.MAX_IN_FLIGHT + 1);
        assertThat(count.get(ValueLayout.JAVA_INT, 0)).isEqualTo(1000);
    }
}
