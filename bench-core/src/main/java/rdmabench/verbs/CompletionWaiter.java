package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.util.Collections;
import java.util.List;
import rdmabench.os.Descriptors;
import rdmabench.os.Jit;
import rdmabench.os.Libc;
import rdmabench.os.RawMemory;
import rdmabench.os.RunException;

/** Sleeps until a CQ of one channel has a new CQE. The arena and the CQs must outlive this object. */
@Jit.Inlined
public final class CompletionWaiter {
    /** A sleeping thread wakes this often, to see whether it should stop. */
    private static final int NAP_MILLIS = 50;

    private final long notify;
    private final long poll;
    private final long getEvent;
    private final long acknowledge;
    private final long channel;
    private final long readableSet;
    private final long queueField;

    private CompletionWaiter(Arena arena, List<Long> functions, long channel, long readableSet) {
        this.notify = functions.get(0);
        this.poll = functions.get(1);
        this.getEvent = functions.get(2);
        this.acknowledge = functions.get(3);
        this.channel = channel;
        this.readableSet = readableSet;
        this.queueField = arena.allocate(2L * Long.BYTES, Long.BYTES).address();
    }

    /** Asks each queue for an event on its next completion. */
    public static CompletionWaiter of(Arena arena, CompletionChannel channel, List<CompletionQueue> queues) {
        CompletionWaiter waiter = new CompletionWaiter(
                arena,
                List.of(
                        queues.getFirst().notifyFunction(),
                        Libc.POLL.function().address(),
                        Verb.IBV_GET_CQ_EVENT.address(),
                        Verb.IBV_ACK_CQ_EVENTS.address()),
                channel.address(),
                Descriptors.readableSet(arena, channel.descriptor()).address());
        for (CompletionQueue queue : queues) {
            waiter.arm(queue.address());
        }
        return waiter;
    }

    /** For warming up: it never sleeps, and always finds an event. */
    public static CompletionWaiter offWire(Arena arena) {
        return new CompletionWaiter(arena, Collections.nCopies(4, DataPath.ECHO), 0, 1);
    }

    /** Call this only after every queue has been polled empty. It may return with nothing new. */
    public void await() {
        if (DataPath.callBlocking(poll, readableSet, 1, NAP_MILLIS) > 0) {
            if (DataPath.callBlocking(getEvent, channel, queueField, queueField + Long.BYTES) != 0) {
                throw failure("ibv_get_cq_event");
            }
            long queue = RawMemory.getLong(queueField);
            DataPath.callBlocking(acknowledge, queue, 1, 0);
            arm(queue);
        }
    }

    private void arm(long queue) {
        if (DataPath.callBlocking(notify, queue, 0, 0) != 0) {
            throw failure("ibv_req_notify_cq");
        }
    }

    @Jit.Cold
    private static RunException failure(String function) {
        return new RunException(function + " failed: the device was reset or removed");
    }
}
