package rdmabench.perftest;

import rdmabench.result.LatencyResult;

/** Receives a session's events, in the order that perftest prints it. A method that throws ends the session. */
public interface SessionListener {
    void listening();

    /** What this end tells an rdmabench peer about itself, if the peer tells too. Empty to tell nothing. */
    default String introduction(String port) {
        return "";
    }

    /** Takes the peer's introduction, which may be any text. */
    default void introduced(String text) {}

    /**
     * Takes how many messages this end had sent and received in the current run at time {@code nanos}. The watchdog
     * thread calls it.
     */
    default void progress(long nanos, long messages) {}

    void connected(Connection connection);

    /** Something that was asked for has no effect, or a lesser one. */
    void warning(String message);

    /** A run is about to start, here or at the peer. */
    void starting();

    void bandwidth(Report report);

    /** A row that sums the reports of the two ends. */
    void bandwidth(Report sum, Report local, Report remote);

    void latency(LatencyResult result);

    void verified(long messages, long bytes);

    /** An endless run was ended by its user, at this end or the other. */
    void stopped(boolean here);

    /** All is measured, and the queues and buffers are about to be released. */
    void finished();
}
