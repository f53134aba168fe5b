package rdmabench.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.os.ManualClock;
import rdmabench.verbs.ReceiveList;
import rdmabench.verbs.Rotation;
import rdmabench.verbs.ScriptedQueues;

/** On a CQ that is polled four entries at a time. The receives are posted at 50 ns, and polls follow every 100 ns. */
class ReceiverTest {

    private final Arena arena = Arena.ofAuto();
    private final ScriptedQueues queues = new ScriptedQueues(arena, 4);
    private final ManualClock clock = new ManualClock();

    private Receiver receiver(ReceiveRules rules) {
        ReceiveLane lane = new ReceiveLane(ReceiveList.offWire(arena), Rotation.fixed(0), rules);
        Receiver receiver = new Receiver(List.of(lane), queues.completions(), rules, clock);
        clock.set(50);
        receiver.prime();
        return receiver;
    }

    private void poll(Receiver receiver, String found) {
        long nanos = 0;
        for (String count : found.split(" ", -1)) {
            nanos += 100;
            clock.set(nanos);
            queues.pollsFind(new long[Integer.parseInt(count)]);
            receiver.collect();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "the first arrival is seen,   0 0 1 4 4 3, 200, 1, 600",
        "a few were waiting,          4 1 4 3,     200, 5, 400",
        "most were waiting,           4 4 1 3,     50,  0, 400"
    })
    void theWindowLeavesOutMessagesWhoseTimeItMissed(String when, String found, long opens, long leftOut, long closes) {
        Receiver receiver = receiver(new ReceiveRules(12, 12, 1, 0, false));
        poll(receiver, found);

        Tally tally = receiver.tally();
        assertThat(List.of(tally.startNanos(), tally.messagesBeforeStart(), tally.endNanos(), tally.messages()))
                .as(when)
                .containsExactly(opens, leftOut, closes, 12L);
    }

    @Test
    void aReceiverThatNeverCatchesUpStillGivesATimedCount() {
        Receiver receiver = receiver(new ReceiveRules(100, 4, 1, 0, false));
        TimedCount count = receiver.tally().timedCount();
        count.ask();
        poll(receiver, "4 4 4 4");

        assertThat(List.of(count.nanos(), count.messages())).containsExactly(300L, 12L);
    }

    @Test
    void aMessageOfAnotherSizeFailsTheRun() {
        Receiver receiver = receiver(new ReceiveRules(12, 12, 1, 64, false));

        assertThatThrownBy(() -> poll(receiver, "1")).hasMessageContaining("0 bytes instead of 64");
    }
}
