package rdmabench.loop;

import java.util.List;
import rdmabench.os.Clock;
import rdmabench.os.Jit;
import rdmabench.os.RunException;
import rdmabench.verbs.Completions;

/** Polls the receive CQ of its lanes, and posts a new receive for each message. */
final class Receiver {
    private static final int FEW_ARRIVALS = 16;

    /**
     * This many spin-wait pauses take under a microsecond. The sender cannot use up {@link #DEEP_QUEUE} receives in
     * that time.
     */
    private static final int PAUSES = 16;

    static final int DEEP_QUEUE = 256;

    private final ReceiveLane[] lanes;
    private final int fewArrivals;
    private final Completions completions;
    private final long total;
    private final int expectedBytes;
    private final boolean expectsImmediate;
    private final long largestBacklog;
    private final Clock clock;
    private final Tally tally;

    private long received;
    private long lastEmptyNanos;
    private boolean polledEmpty;
    private boolean windowIsFixed;

    Receiver(List<ReceiveLane> lanes, Completions completions, ReceiveRules rules, Clock clock) {
        this.clock = clock;
        this.tally = new Tally(new TimedCount((long) rules.depth() * lanes.size(), false));
        this.lanes = lanes.toArray(new ReceiveLane[0]);
        this.completions = completions;
        this.fewArrivals = rules.depth() < DEEP_QUEUE ? 0 : Math.min(FEW_ARRIVALS, completions.batch());
        this.total = Totals.of(rules.quota(), lanes.size());
        this.expectedBytes = rules.expectedBytes();
        this.expectsImmediate = rules.expectsImmediate();
        this.largestBacklog = Math.min(total / 2, 2L * rules.depth() * lanes.size());
    }

    Tally tally() {
        return tally;
    }

    /** Posts the first receives. The peer must not send before this returns. */
    void prime() {
        replenish();
        lastEmptyNanos = clock.nanos();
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
    @Jit.Unit
    int collect() {
        return pollOnce();
    }

    private int pollOnce() {
        boolean asked = tally.timedCount().isAsked();
        long before = windowIsFixed && !asked ? 0 : clock.nanos();
        int found = completions.poll();
        if (asked) {
            tally.timedCount().offer(before, clock.nanos(), found, found < completions.batch(), received + found);
        }
        consume(found);
        if (!windowIsFixed) {
            openWindow(before, found);
        }
        if (found != 0) {
            received += found;
            tally.count(received);
            if (received >= total) {
                tally.finish(clock.nanos());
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
     * Chooses when the measured window opens. Messages that were already waiting must not count, because their time
     * passed before the window. Take a run of 1,000 messages:
     *
     * <ul>
     *   <li>A poll at 5 us finds nothing, and the next finds message 1. The window opens at 5 us and counts 999.
     *   <li>The first polls find 40 messages waiting, and the last of them, at 9 us, empties the CQ. The window opens at 9
     *       us and counts 960.
     *   <li>The first polls find 600 waiting, which is most of the run. The window opens when the receives were posted,
     *       and counts 1,000.
     * </ul>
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

    /**
     * Pauses briefly after a poll that found few messages. Each poll takes the CQ's cache lines away from the adapter,
     * which slows both down. Say a message arrives every 50 ns, and the pause lasts 600 ns. Without the pause the loop polls
     * once for every message or two. With it, one poll finds 12. That uses 12 of at least 256 receives, so the sender never
     * waits for one. A poll that finds 16 is followed by no pause.
     */
    void letArrivalsGather(int found) {
        for (int i = found < fewArrivals ? PAUSES : 0; i > 0; i--) {
            Thread.onSpinWait();
        }
    }

    boolean isDone() {
        return received >= total;
    }

    @Jit.Cold
    private RunException receiveFailure(int entry) {
        if (expectsImmediate && !completions.hasImmediate(entry)) {
            return new RunException("a message came without immediate data; give both ends the same options");
        }
        return new RunException("a receive completed with " + completions.receivedBytes(entry) + " bytes instead of "
                + expectedBytes + "; give both ends the same --size");
    }
}
