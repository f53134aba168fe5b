package rdmabench.loop;

import java.util.List;
import rdmabench.os.RunException;
import rdmabench.verbs.Completions;

/** Takes messages off its lanes and posts a new receive for each. */
public final class Receiver {
    private static final int FEW_ARRIVALS = 16;

    /** Under a microsecond, in which a queue of at least {@link #DEEP_QUEUE} receives cannot run dry. */
    private static final int PAUSES = 16;

    static final int DEEP_QUEUE = 256;

    private final ReceiveLane[] lanes;
    private final int fewArrivals;
    private final Completions completions;
    private final long total;
    private final int expectedBytes;
    private final boolean expectsImmediate;
    private final long largestBacklog;
    private final Tally tally = new Tally();

    private long received;
    private long lastEmptyNanos;
    private boolean polledEmpty;
    private boolean windowIsFixed;

    public Receiver(List<ReceiveLane> lanes, Completions completions, ReceiveRules rules) {
        this.lanes = lanes.toArray(new ReceiveLane[0]);
        this.completions = completions;
        this.fewArrivals = rules.depth() < DEEP_QUEUE ? 0 : Math.min(FEW_ARRIVALS, completions.batch());
        this.total = Totals.of(rules.quota(), lanes.size());
        this.expectedBytes = rules.expectedBytes();
        this.expectsImmediate = rules.expectsImmediate();
        this.largestBacklog = Math.min(total / 2, 2L * rules.depth() * lanes.size());
    }

    public Tally tally() {
        return tally;
    }

    /** Posts the first receives. The peer must not send before this returns. */
    public void prime() {
        replenish();
        lastEmptyNanos = System.nanoTime();
    }

    /** For a ping-pong, so that the answer need not wait for a new receive to be posted. */
    void leaveReplenishingToCaller() {
        for (ReceiveLane lane : lanes) {
            lane.replenishOnlyWhenEmpty();
        }
    }

    void replenish() {
        for (ReceiveLane lane : lanes) {
            lane.replenish();
        }
    }

    /** Polls once, and returns how many messages it found. */
    int collect() {
        return pollOnce();
    }

    private int pollOnce() {
        long before = windowIsFixed ? 0 : System.nanoTime();
        int found = completions.poll();
        consume(found);
        if (!windowIsFixed) {
            openWindow(before, found);
        }
        if (found != 0) {
            received += found;
            tally.count(received);
            if (received >= total) {
                tally.finish(System.nanoTime());
            }
        }
        if (found < completions.batch()) {
            tally.noteDrained();
        }
        return found;
    }

    /** Neighbouring completions of one lane are handed over together. */
    private void consume(int found) {
        int next = 0;
        while (next < found) {
            int first = next;
            long lane = checkedLane(first);
            do {
                next++;
            } while (next < found && checkedLane(next) == lane);
            lanes[(int) lane].consume(next - first);
        }
    }

    private long checkedLane(int entry) {
        long lane = completions.successfulId(entry);
        if ((expectedBytes != ReceiveRules.ANY_LENGTH && completions.receivedBytes(entry) != expectedBytes)
                || (expectsImmediate && !completions.hasImmediate(entry))) {
            throw receiveFailure(entry);
        }
        return lane;
    }

    /**
     * Messages that were already waiting would count with none of their time, and make the rate too high. So the
     * window opens just before the first arrival if a poll saw that, and otherwise at the poll that clears them. If most
     * of the run was waiting, it opens when the queue was last empty.
     */
    private void openWindow(long pollNanos, int found) {
        long seen = received + found;
        if (seen == 0) {
            lastEmptyNanos = pollNanos;
            polledEmpty = true;
        } else if (polledEmpty) {
            tally.start(lastEmptyNanos, total > 1 ? 1 : 0);
            windowIsFixed = true;
        } else if (found < completions.batch() && seen <= largestBacklog) {
            tally.start(pollNanos, seen);
            windowIsFixed = true;
        } else {
            tally.start(lastEmptyNanos, 0);
            windowIsFixed = seen > largestBacklog;
        }
    }

    /** A poll takes the queue's cache lines away from whoever fills it, so one for each few messages slows both down. */
    void letArrivalsGather(int found) {
        for (int i = found < fewArrivals ? PAUSES : 0; i > 0; i--) {
            Thread.onSpinWait();
        }
    }

    boolean isDone() {
        return received >= total;
    }

    private RunException receiveFailure(int entry) {
        if (expectsImmediate && !completions.hasImmediate(entry)) {
            return new RunException("a message came without immediate data; give both ends the same options");
        }
        return new RunException("a receive completed with " + completions.receivedBytes(entry) + " bytes instead of "
                + expectedBytes + "; give both ends the same --size");
    }
}
