package rdmabench.campaign;

import java.util.List;
import java.util.Optional;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.Trial;
import rdmabench.agent.client.TrialException;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.model.Finding;
import rdmabench.spec.Operation;
import rdmabench.spec.RunLength;

/** Sends a few verified messages each way, from the smallest up, so that the first to fail tells the cause. */
public final class Probes {
    private static final int MESSAGES = 4;

    private Probes() {}

    /** Empty if every probe arrived intact. */
    public static Optional<Finding> run(Link link) {
        return oneWay(link).or(() -> oneWay(link.reversed()));
    }

    public static List<Integer> sizes(Link link) {
        return List.of(1, link.mtuBytes(), link.mtuBytes() + 1);
    }

    /** Only from the link's end {@code a}. */
    public static Optional<Finding> oneWay(Link link) {
        TestPlan plan = TestPlan.bandwidth(Operation.WRITE, sizes(link).getLast(), new TestPlan.Queues(1, 1, MESSAGES))
                .verifying();
        int size = 0;
        try (Trial trial = Trial.open(link, plan)) {
            for (int next : sizes(link)) {
                size = next;
                trial.run(size, new RunLength.Counted(MESSAGES));
            }
            return Optional.empty();
        } catch (TrialException e) {
            if (e.stage() == TrialException.Stage.CONNECTING
                    && link.throughCm()
                    && !link.a().info().adapter().iwarp()) {
                // RDMA CM's own messages are RDMA packets, so its failure may be the link's.
                return oneWay(new Link(link.a(), link.b(), link.traffic(), false))
                        .or(() -> Optional.of(FailureDiagnosis.of(e, "the probe")));
            }
            return Optional.of(FailureDiagnosis.ofProbe(e, size));
        }
    }
}
