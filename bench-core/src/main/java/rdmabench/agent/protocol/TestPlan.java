package rdmabench.agent.protocol;

import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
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
 * A test as a coordinator orders it. It always runs over RC.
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
        boolean bidirectional,
        boolean verified,
        MemorySpec.Location memory) {
    public static final RunLength LONGEST_COUNT = new RunLength.Counted(1L << 32);

    private static final int FEWEST_RECEIVES = 512;

    /** The depth is the messages in flight on each queue pair. */
    public record Queues(int qps, int threads, int depth) {}

    /** One way, unverified, in host memory, in counted runs. */
    public static TestPlan bandwidth(Operation operation, int sizeBytes, Queues queues) {
        return new TestPlan(
                operation,
                Metric.BANDWIDTH,
                sizeBytes,
                LONGEST_COUNT,
                queues,
                false,
                false,
                MemorySpec.DEFAULT.location());
    }

    public static TestPlan latency(Operation operation, int sizeBytes, RunLength length) {
        return new TestPlan(
                operation,
                Metric.LATENCY,
                sizeBytes,
                length,
                new Queues(1, 1, 1),
                false,
                false,
                MemorySpec.DEFAULT.location());
    }

    public TestPlan bothWays() {
        return new TestPlan(operation, metric, sizeBytes, length, queues, true, verified, memory);
    }

    public TestPlan verifying() {
        return new TestPlan(operation, metric, sizeBytes, length, queues, bidirectional, true, memory);
    }

    public TestPlan lasting(RunLength other) {
        return new TestPlan(operation, metric, sizeBytes, other, queues, bidirectional, verified, memory);
    }

    public TestPlan in(MemorySpec.Location location) {
        return new TestPlan(operation, metric, sizeBytes, length, queues, bidirectional, verified, location);
    }

    public Workload workload() {
        return new Workload(operation, metric, Transport.RC, sizeBytes, false, length, bidirectional, verified);
    }

    /** At least what one end registers. A verified test has a buffer for each message in its two queues. */
    public long memoryBytes() {
        long slots = verified ? 2L * queues.depth() : 1;
        return 2L * queues.qps() * (slots * (sizeBytes + 2L * Attachment.CACHE_LINE_BYTES) + Attachment.PAGE_BYTES);
    }

    public TestSpec toSpec(PathSpec path, Placement.Share processors, Duration timeout) {
        QueueRequest request = new QueueRequest();
        request.qps = queues.qps();
        request.txDepth = OptionalInt.of(queues.depth());
        if (metric == Metric.BANDWIDTH) {
            // With few receives, a receiver that is held up for a moment causes retransmissions, which read as loss.
            request.rxDepth = OptionalInt.of(Math.max(queues.depth(), FEWEST_RECEIVES));
        }
        return new TestSpec(
                workload(),
                request.resolve(workload()),
                path,
                new MemorySpec(memory, false, true, false, false, List.of()),
                Pacing.NONE,
                new Placement(queues.threads(), List.of(), OptionalInt.empty(), true, processors),
                Recording.DEFAULT,
                timeout);
    }

    public Measurement measurement(Flow flow, Bandwidth bandwidth) {
        return Measurement.of(usualSpec(), sizeBytes, flow, bandwidth);
    }

    public Measurement measurement(Flow flow, Latency latency) {
        return Measurement.of(usualSpec(), sizeBytes, flow, latency);
    }

    private TestSpec usualSpec() {
        return toSpec(PathSpec.DEFAULT, Placement.Share.ALL, TestSpec.DEFAULT_TIMEOUT);
    }
}
