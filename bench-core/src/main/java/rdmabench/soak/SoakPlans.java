package rdmabench.soak;

import java.time.Duration;
import java.util.stream.IntStream;
import rdmabench.agent.client.Link;
import rdmabench.agent.protocol.Limits;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.campaign.Plans;
import rdmabench.spec.Operation;
import rdmabench.spec.RunLength;

/** Sizes the three tests that run on one link, so that together they fit its share of the locked memory. */
final class SoakPlans {
    static final TestPlan READS =
            Plans.latency(Operation.READ, Limits.KEPT_SAMPLES).with(TestPlan.Trait.REPORTS_SAMPLES);

    private static final RunLength ENDLESS = new RunLength.Endless(SoakSpec.RESOLUTION);
    private static final int VERIFIED_BYTES = 16 << 10;
    private static final int VERIFIED_DEPTH = 32;
    private static final int SOFTWARE_VERIFIED_DEPTH = 8;

    /** The verified stream's buffers get one part in this many of the memory. */
    private static final int MEMORY_PARTS = 4;

    /** What each end pins for the reads, and for the queues of the verified stream. */
    private static final long SMALL_QUEUES_BYTES = 96 << 10;

    /** The unverified stream's queues hold two round trips of work and this much more, if memory allows. */
    private static final Duration SPARE_WORK = Duration.ofMillis(40);

    private static final int SMALLEST_BYTES = 32 << 10;
    private static final int PREFERRED_DEPTH = 16;

    final TestPlan verified;
    private final Link link;
    private final TestPlan largest;

    /** {@code links} is how many links the soak loads at once. */
    SoakPlans(Link link, int links) {
        this.link = link;
        long budget = Plans.LOCKED_BYTES / links;
        int ends = link.isInOneProcess() ? 2 : 1;
        TestPlan checked = IntStream.iterate(
                        link.isSoftware() ? SOFTWARE_VERIFIED_DEPTH : VERIFIED_DEPTH, depth -> depth - 2)
                .mapToObj(depth -> TestPlan.bandwidth(Operation.WRITE, VERIFIED_BYTES, new TestPlan.Queues(1, 1, depth))
                        .bothWays()
                        .verifying()
                        .lasting(ENDLESS))
                .filter(plan -> plan.queues().depth() == 2 || ends * plan.memoryBytes() <= budget / MEMORY_PARTS)
                .findFirst()
                .orElseThrow();
        boolean hasSpareCpus = Plans.threads(link, links + 1) > links;
        verified = hasSpareCpus ? checked : checked.with(TestPlan.Trait.SLEEPS);
        largest = Plans.large(
                link,
                Operation.WRITE,
                new Plans.Shape(true, true, budget - ends * (checked.memoryBytes() + SMALL_QUEUES_BYTES)));
    }

    /** The unverified stream, with no more work queued than this rate needs. */
    TestPlan unverified(double gbps) {
        TestPlan.Queues most = largest.queues();
        long bytesPerQp =
                (long) (gbps * link.roundTrip().multipliedBy(2).plus(SPARE_WORK).toNanos() / Byte.SIZE / most.qps());
        int size = Math.clamp(Long.highestOneBit(bytesPerQp / PREFERRED_DEPTH), SMALLEST_BYTES, largest.sizeBytes());
        int depth = Math.min(most.depth(), Math.clamp(bytesPerQp / size, 2, Integer.MAX_VALUE));
        return TestPlan.bandwidth(Operation.WRITE, size, new TestPlan.Queues(most.qps(), most.threads(), depth))
                .bothWays()
                .with(TestPlan.Trait.SLEEPS)
                .lasting(ENDLESS);
    }
}
