package rdmabench.loop;

import java.util.concurrent.atomic.AtomicLong;

/** How far a loop has come. One loop writes it, and any thread may read it. */
public final class Tally {
    private final AtomicLong messages = new AtomicLong();
    private final AtomicLong drains = new AtomicLong();
    private final TimedCount timedCount;
    private volatile boolean started;
    private volatile long startNanos;
    private volatile long messagesBeforeStart;
    private volatile long firstPostEndNanos;
    private volatile long firstPostMessages;
    private volatile boolean finished;
    private volatile long endNanos;

    Tally(TimedCount timedCount) {
        this.timedCount = timedCount;
    }

    public TimedCount timedCount() {
        return timedCount;
    }

    void start(long nanos, long earlierMessages) {
        startNanos = nanos;
        messagesBeforeStart = earlierMessages;
        noteFirstPost(nanos, earlierMessages);
        started = true;
    }

    void noteFirstPost(long endNanos, long postedMessages) {
        firstPostEndNanos = endNanos;
        firstPostMessages = postedMessages;
    }

    void count(long total) {
        messages.lazySet(total);
    }

    void noteDrained() {
        drains.lazySet(drains.getPlain() + 1);
    }

    /** How often a poll has left the queue empty. It grows while the loop is polling. */
    public long drains() {
        return drains.get();
    }

    void finish(long nanos) {
        endNanos = nanos;
        finished = true;
    }

    public boolean hasStarted() {
        return started;
    }

    public boolean hasFinished() {
        return finished;
    }

    public long startNanos() {
        return startNanos;
    }

    public long endNanos() {
        return endNanos;
    }

    public long messages() {
        return messages.get();
    }

    /** Messages that arrived before the start. No rate may count them. */
    public long messagesBeforeStart() {
        return messagesBeforeStart;
    }

    /** Equal to the start if the first post was not timed. */
    public long firstPostEndNanos() {
        return firstPostEndNanos;
    }

    /** Messages that may have been sent before {@link #firstPostEndNanos}. */
    public long firstPostMessages() {
        return firstPostMessages;
    }
}
