package rdmabench.loop;

import org.jspecify.annotations.Nullable;
import rdmabench.os.Clock;
import rdmabench.os.Jit;
import rdmabench.verbs.CompletionWaiter;

/** Streams messages out, in, or both ways. */
final class BandwidthLoop implements Loop {
    private final @Nullable Sender sender;
    private final @Nullable Receiver receiver;
    private final @Nullable CompletionWaiter waiter;
    private final long idleSleepNanos;
    private final Clock clock;
    private final Stop stop;

    /** With no waiter and no idle sleep, the loop spins. */
    BandwidthLoop(
            @Nullable Sender sender,
            @Nullable Receiver receiver,
            @Nullable CompletionWaiter waiter,
            long idleSleepNanos,
            Clock clock,
            Stop stop) {
        this.idleSleepNanos = idleSleepNanos;
        this.clock = clock;
        this.sender = sender;
        this.receiver = receiver;
        this.waiter = waiter;
        this.stop = stop;
    }

    @Override
    @Jit.Unit
    public void run() {
        stream();
    }

    private void stream() {
        if (sender != null) {
            sender.start();
            sender.postFirst();
        }
        do {
            int found = sender == null ? 0 : send(sender);
            if (receiver != null) {
                int arrived = receiver.collect();
                found += arrived;
                if (sender == null) {
                    receiver.letArrivalsGather(arrived);
                }
            }
            if (found == 0 && waiter != null && (sender == null || sender.isDone() || sender.awaitsCompletion())) {
                waiter.await();
            } else if (found == 0 && idleSleepNanos != 0) {
                // The warm-up gets here only with a stopped loop, and must not spend time asleep.
                clock.sleep(stop.isRequested() ? 0 : idleSleepNanos);
            }
        } while (!isDone() && !stop.isRequested());
    }

    /**
     * Posts, then empties the CQ. With a large backlog it also posts on the way, or the QPs would run empty meanwhile.
     * The gap between these posts doubles each time, because each fill looks at every lane, and because the CQ must be
     * seen empty in the end.
     */
    private static int send(Sender sender) {
        sender.fill();
        int total = 0;
        int refillAt = sender.laneCount();
        while (true) {
            int found = sender.reap();
            total += found;
            if (!sender.filledBatch(found)) {
                return total;
            }
            if (total >= refillAt) {
                sender.fill();
                refillAt = 2 * total;
            }
        }
    }

    private boolean isDone() {
        return (sender == null || sender.isDone()) && (receiver == null || receiver.isDone());
    }
}
