package rdmabench.loop;

import java.util.List;
import org.jspecify.annotations.Nullable;
import rdmabench.os.Clock;
import rdmabench.os.Jit;
import rdmabench.verbs.Completions;

/** Keeps the send queues of its lanes full, and collects their completions. */
final class Sender {
    private final SendLane[] lanes;
    private final Completions completions;
    private final long total;
    private final @Nullable Pacer pacer;
    private final @Nullable Marks marks;
    private final @Nullable ProgressLog progress;
    private final CreditWriter[] creditWriters;
    private final Clock clock;
    private final Tally tally;

    private long posted;
    private long completed;
    private int nextLane;
    private long laneAllowance = Long.MAX_VALUE;
    private int seen;

    /** Credit writes complete on the send CQ, so an end that only receives has a sender with no lanes for them. */
    Sender(
            List<SendLane> lanes,
            List<CreditWriter> creditWriters,
            Completions completions,
            @Nullable Pacer pacer,
            @Nullable Marks marks,
            @Nullable ProgressLog progress,
            Clock clock) {
        this.clock = clock;
        SendLane first = lanes.isEmpty() ? null : lanes.getFirst();
        this.tally = new Tally(
                first == null
                        ? new TimedCount(0, false)
                        : new TimedCount((long) first.depth() * lanes.size(), first.moderation() > 1));
        this.creditWriters = creditWriters.toArray(new CreditWriter[0]);
        this.progress = progress;
        this.lanes = lanes.toArray(new SendLane[0]);
        this.completions = completions;
        this.total = lanes.isEmpty() ? 0 : Totals.of(lanes.getFirst().quota(), lanes.size());
        this.pacer = pacer;
        this.marks = marks;
    }

    Tally tally() {
        return tally;
    }

    void start() {
        start(clock.nanos());
    }

    void start(long nanos) {
        tally.start(nanos, 0);
        if (marks != null) {
            marks.add(nanos, 0, 0);
        }
        if (progress != null) {
            progress.start(nanos);
        }
    }

    /** Times each lane's first post separately, because a provider may do set-up work in it. A rate-limited run skips this. */
    void postFirst() {
        if (pacer == null && lanes.length > 0) {
            laneAllowance = lanes[0].listLength();
            fill();
            laneAllowance = Long.MAX_VALUE;
            long now = clock.nanos();
            tally.noteFirstPost(now, posted);
            if (marks != null) {
                marks.add(now, posted, 0);
            }
        }
    }

    @Jit.Unit
    void fill() {
        postOnEachLane();
    }

    /** A paced burst starts at the lane after the one where the last burst ended. */
    private void postOnEachLane() {
        long budget =
                pacer == null ? Long.MAX_VALUE : pacer.allowance(clock.nanos() - tally.startNanos(), posted, total);
        for (int turns = lanes.length; turns > 0 && budget > 0; turns--) {
            long count = lanes[nextLane].postUpTo(Math.min(budget, laneAllowance));
            nextLane = nextLane + 1 == lanes.length ? 0 : nextLane + 1;
            posted += count;
            budget -= count;
        }
    }

    void prepareOne() {
        lanes[0].prepareOne();
    }

    void postPrepared() {
        lanes[0].postPrepared();
        posted++;
    }

    /** Polls for a latency test's one completion, and leaves its counting to {@link #countSeen}. */
    boolean seeCompletion() {
        if (completions.poll() == 0) {
            tally.noteDrained();
            return false;
        }
        seen = (int) (completions.successfulId(0) >>> Integer.SIZE);
        return true;
    }

    void countSeen() {
        if (seen != 0) {
            lanes[0].complete(seen);
            advance(seen);
            seen = 0;
        }
    }

    /** Polls once, and returns how many completions it found. */
    @Jit.Unit
    int reap() {
        return pollOnce();
    }

    private int pollOnce() {
        boolean logs = progress != null && progress.isNear(completed);
        boolean asked = tally.timedCount().isAsked();
        long pollNanos = logs || asked ? clock.nanos() : 0;
        int found = completions.poll();
        long covered = 0;
        int next = 0;
        while (next < found) {
            // Neighbours with one id are handed to their lane together.
            int first = next;
            long id = completions.successfulId(first);
            do {
                next++;
            } while (next < found && completions.successfulId(next) == id);
            int messages = (int) (id >>> Integer.SIZE) * (next - first);
            if (messages != 0) {
                lanes[(int) id].complete(messages);
                covered += messages;
            } else {
                creditWriters[(int) id].onWritten(next - first);
            }
        }
        if (covered != 0) {
            advance(covered);
        }
        if (asked) {
            tally.timedCount().offer(pollNanos, clock.nanos(), found, !filledBatch(found), completed);
        }
        if (!filledBatch(found)) {
            tally.noteDrained();
            if (logs && progress != null) {
                progress.drained(pollNanos, completed, clock);
            }
        }
        return found;
    }

    private void advance(long messages) {
        completed += messages;
        tally.count(completed);
        if (completed == total || (marks != null && marks.isDue(completed))) {
            long now = clock.nanos();
            if (marks != null) {
                marks.add(now, posted, completed);
            }
            if (completed == total) {
                tally.finish(now);
            }
        }
    }

    /** Whether a poll that found this many may have left some behind. */
    boolean filledBatch(int found) {
        return found == completions.batch();
    }

    int laneCount() {
        return lanes.length;
    }

    boolean isDone() {
        return completed >= total;
    }

    /** Whether a completion is sure to come, so that sleeping until one does is safe. */
    boolean awaitsCompletion() {
        for (SendLane lane : lanes) {
            if (lane.awaitsCompletion()) {
                return true;
            }
        }
        return false;
    }
}
