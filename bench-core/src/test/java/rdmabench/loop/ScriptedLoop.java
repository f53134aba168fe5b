package rdmabench.loop;

/** A tally that a test writes, as a loop would. */
public final class ScriptedLoop {
    public final Tally tally = new Tally(new TimedCount(128, false));

    public ScriptedLoop start(long nanos) {
        tally.start(nanos, 0);
        return this;
    }

    public ScriptedLoop firstPostEnds(long nanos, long messages) {
        tally.noteFirstPost(nanos, messages);
        return this;
    }

    /** A poll that empties the CQ, after which this many messages have completed in all. */
    public ScriptedLoop poll(long nanos, long messages) {
        if (tally.timedCount().isAsked()) {
            // A spinning loop polls just before a message arrives, too.
            tally.timedCount().offer(nanos, nanos, 0, true, tally.messages());
            if (messages > tally.messages()) {
                tally.timedCount().offer(nanos, nanos, 1, true, messages);
            }
        }
        tally.count(messages);
        tally.noteDrained();
        return this;
    }

    public ScriptedLoop finish(long nanos, long messages) {
        tally.count(messages);
        tally.finish(nanos);
        return this;
    }
}
