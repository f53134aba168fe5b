package rdmabench.agent.protocol;

import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import rdmabench.model.Bandwidth;
import rdmabench.model.Flow;
import rdmabench.model.Latency;
import rdmabench.model.Measurement;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.Pacing;
import rdmabench.spec.PathSpec;
import rdmabench.spec.Placement;
import rdmabench.spec.QueueRequest;
import rdmabench.spec.Recording;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Transport;
import rdmabench.spec.Workload;

/**
 * A test that a coordinator asks two agents to run. It always runs over RC.
 *
 * @param sizeBytes the largest message of any of its runs
 * @param length the longest of its runs, which are all of this kind
 */
public record TestPlan(
        Operation operation,
        Metric metric,
        int sizeBytes,
        RunLength length,
        Queues queues,
        Set<Trait> traits,
        MemorySpec.Location memory) {
    public static final RunLength LONGEST_COUNT = new RunLength.Counted(1L << 32);

    private static final int FEWEST_RECEIVES = 512;

    /** The depth is the messages in flight on each QP. */
    public record Queues(int qps, int threads, int depth) {}

    /** How a test differs from the plain one. */
    public enum Trait {
        BOTH_WAYS,
        /** The receiver compares every byte. */
        VERIFIED,
        /** The sender sleeps briefly when it has nothing to do, so that a host can load more links than it has CPUs. */
        SLEEPS,
        /** A latency run returns each of its samples. */
        REPORTS_SAMPLES
    }

    /** One way, unverified, in host memory, in counted runs. */
    public static TestPlan bandwidth(Operation operation, int sizeBytes, Queues queues) {
        return new TestPlan(
                operation, Metric.BANDWIDTH, sizeBytes, LONGEST_COUNT, queues, Set.of(), MemorySpec.DEFAULT.location());
    }

    public static TestPlan latency(Operation operation, int sizeBytes, RunLength length) {
        return new TestPlan(
                operation,
                Metric.LATENCY,
                sizeBytes,
                length,
                new Queues(1, 1, 1),
                Set.of(),
                MemorySpec.DEFAULT.location());
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    public TestPlan with(Trait trait) {
        Set<Trait> more = EnumSet.of(trait);
        more.addAll(traits);
        return new TestPlan(operation, metric, sizeBytes, length, queues, more, memory);
    }

    public boolean bidirectional() {
        return has(Trait.BOTH_WAYS);
    }

    public TestPlan bothWays() {
        return with(Trait.BOTH_WAYS);
    }

    public TestPlan verifying() {
        return with(Trait.VERIFIED);
    }

    public TestPlan lasting(RunLength other) {
        return new TestPlan(operation, metric, sizeBytes, other, queues, traits, memory);
    }

    public TestPlan in(MemorySpec.Location location) {
        return new TestPlan(operation, metric, sizeBytes, length, queues, traits, location);
    }

    public Workload workload() {
        return new Workload(
                operation, metric, Transport.RC, sizeBytes, false, length, bidirectional(), has(Trait.VERIFIED));
    }

    /** The payload that one end can have posted. */
    public long bytesInFlight() {
        return (long) sizeBytes * queues.qps() * queues.depth();
    }

    /**
     * An upper bound on the memory that one end registers. A verified test has a buffer for each message in its two
     * queues.
     */
    public long memoryBytes() {
        long slots = has(Trait.VERIFIED) ? 2L * queues.depth() : 1;
        return 2L * queues.qps() * (slots * (sizeBytes + 2L * Attachment.CACHE_LINE_BYTES) + Attachment.PAGE_BYTES);
    }

    /** {@code deepestQueue} is the adapter's limit. */
    public TestSpec toSpec(PathSpec path, Placement.Share processors, Duration timeout, int deepestQueue) {
        QueueRequest request = new QueueRequest();
        request.qps = queues.qps();
        request.txDepth = OptionalInt.of(queues.depth());
        // With few receives, a receiver that is held up for a moment causes retransmissions, which look like loss.
        request.rxDepth = OptionalInt.of(Math.max(queues.depth(), Math.min(FEWEST_RECEIVES, deepestQueue & ~1)));
        return new TestSpec(
                        workload(),
                        request.resolve(workload()),
                        path,
                        new MemorySpec(memory, false, true, false, false, List.of()),
                        has(Trait.SLEEPS) ? Pacing.SLEEPING : Pacing.NONE,
                        new Placement(queues.threads(), List.of(), OptionalInt.empty(), true, processors),
                        Recording.STEADY_STATE,
                        timeout)
                .compact();
    }

    public Measurement measurement(Flow flow, Bandwidth bandwidth) {
        return Measurement.of(usualSpec(), sizeBytes, flow, bandwidth);
    }

    public Measurement measurement(Flow flow, Latency latency) {
        return Measurement.of(usualSpec(), sizeBytes, flow, latency);
    }

    private TestSpec usualSpec() {
        return toSpec(PathSpec.DEFAULT, Placement.Share.ALL, TestSpec.DEFAULT_TIMEOUT, FEWEST_RECEIVES);
    }
}
