package rdmabench.campaign;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import rdmabench.agent.client.Link;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.diagnosis.Ceilings;
import rdmabench.model.Ceiling;
import rdmabench.model.Inventory;
import rdmabench.os.Affinity;
import rdmabench.spec.Operation;
import rdmabench.spec.RunLength;

/** Picks the message size, QPs, queue depth and threads of each test, to suit the link and its adapters. */
public final class Plans {
    /** What the tests that are open at one time may pin in one process. The usual limit is 8 MiB. */
    public static final long LOCKED_BYTES = 7_680 << 10;

    private static final int SMALL_BYTES = 8;
    private static final int SMALL_DEPTH = 256;

    /** In order of preference. The larger ones are for long links, and the smaller ones for many links at once. */
    private static final List<Integer> LARGE_BYTES =
            List.of(256 << 10, 512 << 10, 1 << 20, 2 << 20, 128 << 10, 64 << 10);

    /** One QP does not fill the fastest adapters. */
    private static final int QPS = 4;

    /** A bond puts each QP on one member, by a hash. Many QPs spread more evenly. */
    private static final int BOND_QPS = 16;

    /** On four QPs this is 43 ms of work at 400 Gb/s, so the link stays full while our thread waits for a CPU. */
    private static final int DEPTH = 2047;

    /** The queues hold two round trips of work and this much more, if memory allows. */
    private static final Duration SPARE_WORK = Duration.ofMillis(10);

    // What libmlx5 pins for each entry. It rounds each queue up to a power of two, and adds one entry to a CQ first.
    private static final int SEND_ENTRY_BYTES = 256;
    private static final int RECEIVE_ENTRY_BYTES = 16;
    private static final int CQ_ENTRY_BYTES = 64;
    private static final int PAGE_BYTES = 4096;

    private static final int SOFTWARE_BYTES = 64 << 10;

    /** A software device drops what does not fit in the kernel's queues. */
    private static final TestPlan.Queues SOFTWARE = new TestPlan.Queues(1, 1, 8);

    private static final int CPUS_A_THREAD = 4;

    private Plans() {}

    /**
     * What a test of large messages has to fit.
     *
     * @param wide whether to use twice the QPs and threads, for an adapter that the usual ones do not fill
     * @param lockedBytes the most that it may pin in one process
     */
    public record Shape(boolean bothWays, boolean wide, long lockedBytes) {
        public static final Shape ONE_WAY = new Shape(false, false, LOCKED_BYTES);
        public static final Shape WIDE = new Shape(false, true, LOCKED_BYTES);
        public static final Shape TWO_WAY = new Shape(true, false, LOCKED_BYTES);
    }

    /** The first plan that fills the link within the memory. If none does, the one with the most bytes in flight. */
    public static TestPlan large(Link link, Operation operation, Shape shape) {
        if (link.isSoftware()) {
            return directed(TestPlan.bandwidth(operation, SOFTWARE_BYTES, SOFTWARE), shape);
        }
        double gbps =
                Ceilings.of(link.a().info(), link.b().info()).map(Ceiling::gbps).orElse(0.0);
        double wantedBytes =
                gbps * link.roundTrip().multipliedBy(2).plus(SPARE_WORK).toNanos() / Byte.SIZE;
        List<TestPlan> fitting = LARGE_BYTES.stream()
                .flatMap(size -> deepest(link, operation, size, shape).stream())
                .toList();
        return fitting.stream()
                .filter(plan -> plan.bytesInFlight() >= wantedBytes)
                .findFirst()
                .or(() -> fitting.stream().max(Comparator.comparingLong(TestPlan::bytesInFlight)))
                .orElseGet(() -> plan(link, operation, LARGE_BYTES.getLast(), 1, shape));
    }

    private static Optional<TestPlan> deepest(Link link, Operation operation, int sizeBytes, Shape shape) {
        return IntStream.iterate(DEPTH, depth -> depth > 0, depth -> depth / 2)
                .mapToObj(depth -> plan(link, operation, sizeBytes, depth, shape))
                .filter(plan -> fitsAdapters(link, plan.queues()) && lockedBytes(link, plan) <= shape.lockedBytes())
                .findFirst();
    }

    private static TestPlan plan(Link link, Operation operation, int sizeBytes, int depth, Shape shape) {
        boolean bond = link.ends().stream()
                .anyMatch(end -> !end.info().port().bondMembers().isEmpty());
        int qps = (bond ? BOND_QPS : QPS) * (shape.wide() ? 2 : 1);
        return directed(
                TestPlan.bandwidth(
                        operation, sizeBytes, new TestPlan.Queues(qps, threads(link, shape.wide() ? 2 : 1), depth)),
                shape);
    }

    private static TestPlan directed(TestPlan plan, Shape shape) {
        return shape.bothWays() ? plan.bothWays() : plan;
    }

    /** A receive queue's depth is rounded up to an even number, so one entry is kept spare. */
    private static boolean fitsAdapters(Link link, TestPlan.Queues queues) {
        return link.ends().stream()
                .flatMap(end -> end.info().adapter().queueLimits().stream())
                .allMatch(limits -> queues.depth() < limits.depth()
                        && (queues.depth() + 1L) * queues.qps() <= limits.completions());
    }

    /** What an unverified test pins on mlx5, in the process that holds the most of it. */
    public static long lockedBytes(Link link, TestPlan plan) {
        TestPlan.Queues queues = plan.queues();
        long entries = (long) queues.qps() * queues.depth();
        long cq = queues.threads() * queueBytes(entries / queues.threads() + queues.qps() + 1, CQ_ENTRY_BYTES);
        long idle = plan.sizeBytes() + (2L * queues.qps() + 2L * queues.threads() + 2) * PAGE_BYTES;
        long sending = queues.qps() * queueBytes(queues.depth(), SEND_ENTRY_BYTES)
                + queues.threads() * queueBytes(entries / queues.threads() + 1, CQ_ENTRY_BYTES);
        long receiving = plan.operation().isSend()
                ? queues.qps() * queueBytes(queues.depth() + 1L, RECEIVE_ENTRY_BYTES) + cq
                : 0;
        long near = idle + sending + (plan.bidirectional() ? receiving : 0);
        long far = idle + receiving + (plan.bidirectional() ? sending : 0);
        return link.isInOneProcess() ? near + far : Math.max(near, far);
    }

    private static long queueBytes(long entries, int entryBytes) {
        return Long.highestOneBit(2 * entries - 1) * entryBytes;
    }

    public static TestPlan small(Link link, Operation operation) {
        int threads = threads(link, 4);
        return TestPlan.bandwidth(
                operation,
                SMALL_BYTES,
                link.isSoftware()
                        ? SOFTWARE
                        : IntStream.iterate(SMALL_DEPTH, depth -> depth / 2)
                                .mapToObj(depth -> new TestPlan.Queues(threads, threads, depth))
                                .filter(queues -> queues.depth() == 1 || fitsAdapters(link, queues))
                                .findFirst()
                                .orElseThrow());
    }

    public static TestPlan latency(Operation operation, int mostSamples) {
        return TestPlan.latency(operation, SMALL_BYTES, new RunLength.Counted(mostSamples));
    }

    /** As many as both hosts can spare, up to the number wanted. */
    public static int threads(Link link, int wanted) {
        int threads = wanted;
        for (Link.End end : link.ends()) {
            Inventory.Processors processors = end.info().inventory().processors();
            int allowed = Affinity.parseList(processors.allowed().orElse("0")).cardinality();
            threads =
                    Math.min(threads, (int) Math.min(allowed, processors.quota().orElse(allowed)) / CPUS_A_THREAD);
        }
        return Math.max(1, threads);
    }
}
