package rdmabench.loop;

/**
 * When a sender's count of completions passed certain values. The steady state of a counted run is found from it.
 *
 * <p>The loop cannot see when a completion arrived, only that it was missing at one poll and there at the next. So each
 * entry has two times, and they are far apart if the thread was not running.
 *
 * <p>A window is the messages that the sender can have in flight. The first completion of a window gets an entry, or
 * in a long run that of every so many windows.
 */
public final class ProgressLog {
    private static final int STEPS = 4096;
    private static final int FIELDS = 3;
    /** The loop empties its CQ at least once in four windows, and an entry needs the two times before it. */
    private static final int NEAR_WINDOWS = 8;

    private final long total;
    private final long window;
    private final long step;
    private final long[] values;
    private int count;
    private long nextDue = 1;
    private long lastNanos;
    private long nanosBeforeLast;

    public ProgressLog(long totalMessages, long windowMessages) {
        this.total = totalMessages;
        this.window = windowMessages;
        this.step = Math.ceilDiv(totalMessages, STEPS);
        this.values = new long[(int) (2 * totalMessages / step + 2) * FIELDS];
    }

    public void start(long nanos) {
        lastNanos = nanos;
        nanosBeforeLast = nanos;
    }

    /** Whether the next entry is near. Until then the loop need not read the clock. */
    public boolean isNear(long completed) {
        return completed + NEAR_WINDOWS * window >= nextDue;
    }

    /** Takes the time just after a poll that left the CQ empty. */
    public void drained(long nanos, long completed) {
        if (completed >= nextDue) {
            int at = count++ * FIELDS;
            // The thread may have been held up between the last poll and its clock reading, so only the reading before
            // is safe.
            values[at] = nanosBeforeLast;
            values[at + 1] = nanos;
            values[at + 2] = completed;
            long from = Math.max(completed, completed + step - window);
            nextDue = Math.min(completed + step, Math.ceilDiv(from, window) * window + 1);
        }
        nanosBeforeLast = lastNanos;
        lastNanos = nanos;
    }

    public int count() {
        return count;
    }

    /** A time at which the entry was not yet due. */
    public long earliestNanos(int entry) {
        return values[entry * FIELDS];
    }

    /** A time by which the entry's messages had completed. */
    public long nanos(int entry) {
        return values[entry * FIELDS + 1];
    }

    public long completed(int entry) {
        return values[entry * FIELDS + 2];
    }

    /** Whether the entry is the first of a window, and comes before the drain: the last window, in which nothing is posted. */
    public boolean startsSteadyWindow(int entry) {
        long windowsBefore = (completed(entry) - 1) / window;
        return (entry == 0 || windowsBefore > (completed(entry - 1) - 1) / window)
                && windowsBefore <= Math.max(1, total / window - 1);
    }
}
