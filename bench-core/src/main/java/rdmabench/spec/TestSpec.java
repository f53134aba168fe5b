package rdmabench.spec;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.time.Duration;

/**
 * Everything that one end needs to know about a test, except its role and its port.
 *
 * @param timeout how long the peer or the link may stay silent before the test fails
 */
public record TestSpec(
        Workload workload,
        QueueSpec queues,
        PathSpec path,
        MemorySpec memory,
        Pacing pacing,
        Placement placement,
        Recording recording,
        Duration timeout) {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_EXACT_SAMPLES = 100_000;

    public TestSpec {
        require(timeout.isPositive(), "--timeout must be positive");
        require(
                placement.threads() <= queues.qps(),
                "--threads cannot be more than --qp: each thread needs a queue pair");
        requireQueuesFit(workload, queues);
        requireMemoryFits(workload, memory);
        if (memory.isOnGpu()) {
            requireNoCpuAccess(workload, queues);
        }
        if (workload.metric() == Metric.LATENCY) {
            require(queues.qps() == 1, "--qp and --dualport are for bandwidth tests");
            require(queues.postList() == 1 && queues.receivePostList() == 1, "post lists are for bandwidth tests");
            require(pacing.rateLimit().isEmpty(), "--rate_limit is for bandwidth tests; use --latency_gap");
        } else {
            require(pacing.latencyGap().isZero(), "--latency_gap is for latency tests; use --rate_limit");
        }
        if (recording.everySample()) {
            requireRange(
                    "--iters, when every sample is listed,",
                    workload.length().messagesPerQp(),
                    2,
                    Recording.MAX_KEPT_SAMPLES);
        }
        if (path.multicastGroup().isPresent()) {
            require(
                    workload.transport() == Transport.UD && queues.qps() == 1 && !workload.bidirectional(),
                    "--mcg runs one way, on one UD queue pair");
        }
    }

    /** A test with perftest's defaults for all but the traffic and the queues. */
    public static TestSpec of(Workload workload, QueueRequest queues) {
        return new TestSpec(
                workload,
                queues.resolve(workload),
                PathSpec.DEFAULT,
                MemorySpec.DEFAULT,
                Pacing.NONE,
                Placement.DEFAULT,
                Recording.DEFAULT,
                DEFAULT_TIMEOUT);
    }

    /** Whether a latency run is too long to keep each sample, and keeps a histogram. */
    public boolean summarisesLatency() {
        return workload.metric() == Metric.LATENCY
                && !recording.everySample()
                && workload.length().messagesPerQp() > MAX_EXACT_SAMPLES;
    }

    /** An end that polls a message's last byte needs the other bytes to arrive first, so it cannot relax ordering. */
    public boolean relaxesOrdering() {
        return memory.relaxedOrdering() && !workload.watchesMemory();
    }

    /**
     * The same test, pinning as little memory as possible. In an unverified bandwidth test, all QPs of an end share one
     * area of one message (at least a page) as source and destination. A queue that an end does not use has one entry,
     * and a send CQ has room only for the signalled requests.
     */
    public TestSpec compact() {
        return withMemory(memory.compacted());
    }

    public TestSpec withPacing(Pacing other) {
        return new TestSpec(workload, queues, path, memory, other, placement, recording, timeout);
    }

    public TestSpec withMemory(MemorySpec other) {
        return new TestSpec(workload, queues, path, other, pacing, placement, recording, timeout);
    }

    public TestSpec withPlacement(Placement other) {
        return new TestSpec(workload, queues, path, memory, pacing, other, recording, timeout);
    }

    public TestSpec withWorkload(Workload other) {
        return new TestSpec(other, queues, path, memory, pacing, placement, recording, timeout);
    }

    private static void requireQueuesFit(Workload workload, QueueSpec queues) {
        Operation operation = workload.operation();
        if (workload.length() instanceof RunLength.Counted counted) {
            require(counted.messagesPerQp() % queues.postList() == 0, "--iters must be a multiple of --post_list");
            require(
                    counted.messagesPerQp() % queues.receivePostList() == 0,
                    "--iters must be a multiple of --recv_post_list");
        }
        require(!operation.fetches() || queues.inlineBytes().orElse(0) == 0, "--inline_size is for sends and writes");
        require(operation.fetches() || queues.outstandingReads().isEmpty(), "--outs is for reads and atomics");
        require(
                operation.consumesReceive() || !queues.sharedReceiveQueue(),
                "--use-srq is for tests that post receives");
        require(
                operation != Operation.WRITE || queues.eventVector().isEmpty(),
                "--events needs --write_with_imm: a plain write raises no event at its target");
        if (workload.verified()) {
            require(
                    queues.postList() == 1 && queues.receivePostList() == 1 && !queues.sharedReceiveQueue(),
                    "--data_validation cannot be used with post lists or --use-srq");
        }
    }

    private static void requireMemoryFits(Workload workload, MemorySpec memory) {
        Operation operation = workload.operation();
        boolean watchesMemory = workload.watchesMemory();
        if (memory.nullRegion()) {
            require(
                    (operation.isWrite() || operation == Operation.READ) && !watchesMemory && !workload.verified(),
                    "--use-null-mr is for reads and writes whose data is not checked");
        }
        require(
                memory.payloadWords().isEmpty() || !(watchesMemory || workload.verified()),
                "--payload_file_path cannot be used with ib_write_lat or --data_validation, which set the payload themselves");
    }

    private static void requireNoCpuAccess(Workload workload, QueueSpec queues) {
        require(
                !workload.watchesMemory(),
                "ib_write_lat watches its buffer with the CPU, which cannot read GPU memory; add --write_with_imm");
        require(!workload.verified(), "--data_validation compares with the CPU, which cannot read GPU memory");
        require(
                queues.inlineBytes().orElse(0) < workload.sizes().getFirst(),
                "--inline_size must be below the message size, as the CPU cannot copy from GPU memory");
    }
}
