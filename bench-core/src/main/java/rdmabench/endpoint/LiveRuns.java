package rdmabench.endpoint;

import rdmabench.loop.WarmUp;
import rdmabench.os.Resource;

/**
 * Counts the runs under way, and collects garbage before a run so that no collection happens during it. It skips the
 * collection while another run is under way, because that run would pause.
 */
final class LiveRuns {
    /** Half of the young generation that {@code config/jvm.options} sets. */
    private static final long TIDY_HEAP_BYTES = 32 << 20;

    static final LiveRuns OF_PROCESS = new LiveRuns(LiveRuns::collectIfMuchIsUsed);

    private final Runnable collector;
    private int count;

    LiveRuns(Runnable collector) {
        this.collector = collector;
    }

    private static void collectIfMuchIsUsed() {
        Runtime runtime = Runtime.getRuntime();
        if (WarmUp.TUNED_JVM && runtime.totalMemory() - runtime.freeMemory() > TIDY_HEAP_BYTES) {
            System.gc();
        }
    }

    /** The run is live until the result is closed. */
    synchronized Resource enter() {
        if (count == 0) {
            collector.run();
        }
        count++;
        return this::leave;
    }

    private synchronized void leave() {
        count--;
    }
}
