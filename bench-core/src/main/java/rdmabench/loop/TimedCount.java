package rdmabench.loop;

/**
 * A loop's message count with its exact time. Another thread asks for it, and the loop answers.
 *
 * <p>That thread cannot just read the count. If the loop had no CPU for 5 ms, the count is 5 ms behind, and the next
 * 50 ms would read 10% above the link's rate. So the loop answers itself, after a poll that left its CQ empty.
 *
 * <p>The count also grows in steps. One completion for 100 messages of 8 MiB is 17 ms of a 400 Gb/s link. So the loop
 * waits until it sees a completion arrive. If it sees none, it answers with its first reading.
 */
public final class TimedCount {
    /** How well a time must be known. A thread may have lost its CPU during a poll that took longer. */
    private static final long PRECISION_NANOS = 25_000;

    /** After this many, the device's polls are taken to be always slow. */
    private static final int MOST_SLOW_POLLS = 16;

    private static final long WAIT_FOR_MESSAGE_NANOS = 2_000_000;
    private static final long WAIT_FOR_GROUP_NANOS = 200_000_000;

    private final long largestBacklog;
    private final long waitNanos;
    private volatile int questions;
    private volatile int answers;
    private long nanos;
    private long messages;

    private int current;
    private boolean hasReading;
    private long lastPollNanos;
    private long backlog;
    private int slowPolls;

    /** {@code grouped} says that a completion stands for several messages. */
    TimedCount(long queueEntries, boolean grouped) {
        // A loop that takes this many completions without emptying its CQ never will.
        this.largestBacklog = 2 * queueEntries;
        this.waitNanos = grouped ? WAIT_FOR_GROUP_NANOS : WAIT_FOR_MESSAGE_NANOS;
    }

    /** Replaces any question that is still open. Only one thread may ask. */
    public void ask() {
        int asked = questions;
        questions = asked + 1;
    }

    /** The answer may be read once this is false. */
    public boolean isAsked() {
        return questions != answers;
    }

    public long nanos() {
        return nanos;
    }

    public long messages() {
        return messages;
    }

    /** The loop calls this after each poll that began while a request was open. */
    void offer(long pollNanos, long now, int found, boolean drained, long count) {
        takeUpNewQuestion();
        backlog += found;
        if (!drained && backlog <= largestBacklog) {
            return;
        }
        // The more completions have come since the CQ was last empty, the more recent the last one is.
        boolean sawArrival = hasReading && backlog > 0 && now - lastPollNanos <= backlog * PRECISION_NANOS;
        boolean exact = !drained || now - pollNanos <= PRECISION_NANOS || ++slowPolls > MOST_SLOW_POLLS;
        boolean best = exact && (!drained || sawArrival);
        if (best || (exact && !hasReading)) {
            nanos = now;
            messages = count;
            hasReading = true;
        }
        lastPollNanos = pollNanos;
        backlog = 0;
        if (best || (hasReading && now - nanos >= waitNanos)) {
            answers = current;
        }
    }

    private void takeUpNewQuestion() {
        int question = questions;
        if (question != current) {
            current = question;
            hasReading = false;
            backlog = 0;
            slowPolls = 0;
        }
    }
}
