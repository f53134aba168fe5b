package rdmabench.loop;

/**
 * Timestamps (marks) in a counted run, each with the number of messages posted and completed by then. The peak rate is
 * found from them.
 */
public final class Marks {
    private static final int MAX_MARKS = 1 << 15;
    private static final int FIELDS = 3;

    private final long[] values;
    private final long spacing;
    private int count;
    private long nextDue;

    /** A long run spaces its marks out, so that their memory is bounded. */
    public Marks(long totalMessages) {
        this.spacing = Math.ceilDiv(totalMessages, MAX_MARKS);
        this.values = new long[(int) (totalMessages / spacing + 3) * FIELDS];
    }

    boolean isDue(long completed) {
        return completed >= nextDue;
    }

    public void add(long nanos, long posted, long completed) {
        int at = count * FIELDS;
        values[at] = nanos;
        values[at + 1] = posted;
        values[at + 2] = completed;
        count++;
        nextDue = completed + spacing;
    }

    public int count() {
        return count;
    }

    public long nanos(int mark) {
        return values[mark * FIELDS];
    }

    public long posted(int mark) {
        return values[mark * FIELDS + 1];
    }

    public long completed(int mark) {
        return values[mark * FIELDS + 2];
    }
}
