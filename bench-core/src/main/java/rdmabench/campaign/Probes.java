package rdmabench.campaign;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.Trial;
import rdmabench.agent.client.TrialException;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.diagnosis.FailureDiagnosis;
import rdmabench.model.Finding;
import rdmabench.model.TestFailure;
import rdmabench.spec.Operation;
import rdmabench.spec.RunLength;

/**
 * Sends a few verified messages, from the smallest up, so that the first to fail tells the cause. A probe that passes
 * also gives the link's round trip, and shows whether RDMA CM works.
 */
public final class Probes {
    private static final int MESSAGES = 4;

    private Probes() {}

    public static List<Integer> sizes(Link link) {
        return List.of(1, link.mtuBytes(), link.mtuBytes() + 1);
    }

    /** Empty if every message arrived intact. */
    public static Optional<Finding> oneWay(TestedLink tested) {
        Link link = tested.link();
        return FailureDiagnosis.ofSetUp(link.a().info(), link.b().info(), link.traffic())
                .or(() -> send(tested, link));
    }

    private static Optional<Finding> send(TestedLink tested, Link link) {
        TestPlan plan = TestPlan.bandwidth(Operation.WRITE, sizes(link).getLast(), new TestPlan.Queues(1, 1, MESSAGES))
                .verifying();
        int size = 0;
        long fastestNanos = Long.MAX_VALUE;
        try (Trial trial = tested.open(link, plan)) {
            for (int next : sizes(link)) {
                size = next;
                Answer.Outcome sender =
                        trial.run(size, new RunLength.Counted(MESSAGES)).getFirst();
                fastestNanos =
                        Math.min(fastestNanos, sender.sent().orElseThrow().windowNanos());
            }
            tested.history().noteRoundTrip(tested.pair(), Duration.ofNanos(fastestNanos));
            tested.history().noteProbed(tested.pair());
            link.endWithoutCm()
                    .ifPresent(end -> tested.history()
                            .warn(FailureDiagnosis.ofUnusableCm(
                                    end.info(), "librdmacm or /dev/infiniband/rdma_cm is missing")));
            return Optional.empty();
        } catch (TrialException e) {
            if (e.failure().stage() != TestFailure.Stage.TRANSFER
                    && link.throughCm()
                    && !link.a().info().adapter().iwarp()) {
                return sendWithoutCm(tested, link, e);
            }
            return Optional.of(FailureDiagnosis.ofProbe(e.failure(), size));
        }
    }

    /** RDMA CM's own messages are RDMA packets. If the link drops those, this probe fails too, and names the cause. */
    private static Optional<Finding> sendWithoutCm(TestedLink tested, Link link, TrialException cmFailure) {
        Optional<Finding> failure = send(tested, link.withoutCm());
        if (failure.isEmpty()) {
            tested.history().noteCmUnusable(tested.pair());
            tested.history()
                    .warn(FailureDiagnosis.ofUnusableCm(
                            cmFailure.failure().end(), cmFailure.failure().reason()));
        }
        return failure;
    }
}
