package rdmabench.loop;

/**
 * A loop's count of messages together with its exact time, which another thread asks for.
 *
 * <p>That thread cannot just read the count. If the loop had no CPU for 5 ms, the count is 5 ms behind, and the next
 * 50 ms would read 10% above the link's rate. So the loop answers itself, after a poll that left its CQ empty. It
 * prefers a poll that found a message, so that no message is split between two intervals.
 */
public final class TimedCount {
    /** The thread may have lost its CPU during a poll that took longer. */
    private static final long QUICK_POLL_NANOS = 20_000;

    /** After this many, the device's polls are taken to be always slow. */
    private static final int MOST_SLOW_POLLS = 16;

    private static final long WAIT_FOR_MESSAGE_NANOS = 2_000_000;

    private final long largestBacklog;
    private volatile boolean asked;
    private long nanos;
    private long messages;

    private long backlog;
    private int slowPolls;
    private boolean foundNothing;

    /** A loop that takes more than {@code largestBacklog} completions without emptying its CQ never will, and answers anyway. */
    TimedCount(long largestBacklog) {
        this.largestBacklog = largestBacklog;
    }

    public void ask() {
        if (!asked) {
            asked = true;
        }
    }

    /** The answer may be read once this is false. */
    public boolean isAsked() {
        return asked;
    }

    public long nanos() {
        return nanos;
    }

    public long messages() {
        return messages;
    }

    /** For the loop, after a poll that began while it was asked. */
    void offer(long pollNanos, long now, int found, boolean drained, long count) {
        backlog = drained ? 0 : backlog + found;
        boolean exact = drained
                ? now - pollNanos <= QUICK_POLL_NANOS || ++slowPolls > MOST_SLOW_POLLS
                : backlog > largestBacklog;
        if (found != 0 || !foundNothing) {
            nanos = now;
        }
        foundNothing = exact && found == 0;
        if (exact && (found != 0 || now - nanos >= WAIT_FOR_MESSAGE_NANOS)) {
            messages = count;
            backlog = 0;
            slowPolls = 0;
            foundNothing = false;
            asked = false;
        }
    }
}
