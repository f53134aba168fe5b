package rdmabench.campaign;

import java.time.Duration;
import rdmabench.agent.client.Link;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.model.Inventory;
import rdmabench.os.Affinity;
import rdmabench.spec.Operation;
import rdmabench.spec.RunLength;

/** Picks the messages, queues and threads for a link. Each test stays within the usual 8 MiB of locked memory. */
public final class Plans {
    private static final int LARGE_BYTES = 256 << 10;
    private static final int SMALL_BYTES = 8;
    /** With four queue pairs that is 40 ms of work at 400 Gb/s, so the link stays full while the thread is descheduled. */
    private static final int DEEP = 2048;
    /** The most that every adapter allows. */
    private static final int DEEPEST = 4000;

    private static final int SOFTWARE_BYTES = 64 << 10;
    /** A software device drops what does not fit in the kernel's queues. */
    private static final TestPlan.Queues SOFTWARE = new TestPlan.Queues(1, 1, 8);

    private static final int PROCESSORS_A_THREAD = 4;

    private Plans() {}

    /** One queue pair does not fill the fastest adapters. */
    public static TestPlan large(Link link, Operation operation) {
        return link.isSoftware()
                ? TestPlan.bandwidth(operation, SOFTWARE_BYTES, SOFTWARE)
                : TestPlan.bandwidth(
                        operation, LARGE_BYTES, new TestPlan.Queues(4, 1, operation.isSend() ? DEEP / 2 : DEEP));
    }

    /** For a link that {@link #large} writes did not fill. */
    public static TestPlan widerWrites(Link link) {
        return TestPlan.bandwidth(Operation.WRITE, LARGE_BYTES / 2, new TestPlan.Queues(8, threads(link, 2), DEEPEST));
    }

    public static TestPlan small(Link link, Operation operation) {
        int threads = threads(link, 4);
        return TestPlan.bandwidth(
                operation, SMALL_BYTES, link.isSoftware() ? SOFTWARE : new TestPlan.Queues(threads, threads, 256));
    }

    public static TestPlan latency(Operation operation, Duration window) {
        return TestPlan.latency(operation, SMALL_BYTES, new RunLength.Timed(window, Duration.ZERO));
    }

    /** As many as both hosts can spare, up to the number wanted. */
    public static int threads(Link link, int wanted) {
        int threads = wanted;
        for (Link.End end : link.ends()) {
            Inventory.Processors processors = end.info().inventory().processors();
            int allowed = Affinity.parseList(processors.allowed().orElse("0")).cardinality();
            threads = Math.min(
                    threads, (int) Math.min(allowed, processors.quota().orElse(allowed)) / PROCESSORS_A_THREAD);
        }
        return Math.max(1, threads);
    }
}
