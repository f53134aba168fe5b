package rdmabench.loop;

import rdmabench.os.Clock;

/**
 * When a sender's count of completions passed certain values. The steady state of a counted run is found from it.
 *
 * <p>The loop cannot see when a completion arrived, only that it was missing at one poll and there at the next. So each
 * entry has the times of both polls. They are far apart if the thread was not running.
 *
 * <p>The run is divided into windows of equally many messages. The first completion of a window gets an entry, or in a
 * long run that of every so many windows.
 */
public final class ProgressLog {
    private static final int STEPS = 1024;
    private static final int FIELDS = 4;
    private static final int FEWEST_STREAM_WINDOWS = 16;

    /** The loop empties its CQ at least once in four windows, and an entry needs the time of the poll before it. */
    private static final int NEAR_WINDOWS = 8;

    private final long total;
    private final long window;
    private final boolean comesInBursts;
    private final long step;
    private final long[] values;
    private int count;
    private long nextDue = 1;
    private long lastPollNanos;

    private ProgressLog(long total, long window, boolean comesInBursts) {
        this.total = total;
        this.window = window;
        this.comesInBursts = comesInBursts;
        this.step = Math.ceilDiv(total, STEPS);
        this.values = new long[(int) (2 * total / step + 2) * FIELDS];
    }

    /** For reads and atomics. A window is the requests that can be outstanding, which may complete in one burst. */
    public static ProgressLog ofBursts(long totalMessages, long outstandingMessages) {
        return new ProgressLog(totalMessages, outstandingMessages, true);
    }

    /**
     * For writes and sends. A window is what the queues hold, or a sixteenth of the run if that is less. It is always a
     * multiple of {@code groupMessages}, the messages that may complete together.
     */
    public static ProgressLog ofStream(long totalMessages, long queuedMessages, long groupMessages) {
        long groups = Math.max(1, totalMessages / FEWEST_STREAM_WINDOWS / groupMessages);
        return new ProgressLog(totalMessages, Math.min(queuedMessages, groups * groupMessages), false);
    }

    public void start(long nanos) {
        lastPollNanos = nanos;
    }

    /** Whether the next entry is near. Until then the loop need not read the clock. */
    public boolean isNear(long completed) {
        return completed + NEAR_WINDOWS * window >= nextDue;
    }

    /** Follows a poll that began at {@code pollNanos} and left the CQ empty. */
    public void drained(long pollNanos, long completed, Clock clock) {
        if (completed >= nextDue) {
            int at = count++ * FIELDS;
            values[at] = lastPollNanos;
            values[at + 1] = pollNanos;
            values[at + 2] = clock.nanos();
            values[at + 3] = completed;
            long from = Math.max(completed, completed + step - window);
            nextDue = Math.min(completed + step, (from + window - 1) / window * window + 1);
        }
        lastPollNanos = pollNanos;
    }

    public boolean comesInBursts() {
        return comesInBursts;
    }

    public int count() {
        return count;
    }

    /** A time at which the entry was not yet due. */
    public long earliestNanos(int entry) {
        return values[entry * FIELDS];
    }

    /** A time at which no more than the entry's messages had completed. */
    public long pollNanos(int entry) {
        return values[entry * FIELDS + 1];
    }

    /** A time by which the entry's messages had completed. */
    public long nanos(int entry) {
        return values[entry * FIELDS + 2];
    }

    public long completed(int entry) {
        return values[entry * FIELDS + 3];
    }

    /** The messages of all windows before the entry's. */
    public long completedBeforeWindow(int entry) {
        return (completed(entry) - 1) / window * window;
    }

    /** Whether the entry is the first of a window, and messages were still in flight. */
    public boolean startsSteadyWindow(int entry) {
        long before = completedBeforeWindow(entry);
        return (entry == 0 || before > completedBeforeWindow(entry - 1))
                && before <= Math.max(window, total - window)
                && completed(entry) < total;
    }
}
