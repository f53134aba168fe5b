package rdmabench.check;

import java.util.List;
import rdmabench.agent.client.TrialException;
import rdmabench.campaign.Bandwidths;
import rdmabench.campaign.Rate;
import rdmabench.campaign.TestedLink;
import rdmabench.diagnosis.Judge;
import rdmabench.diagnosis.TrafficFindings;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.spec.MemorySpec;

/** Large writes from GPU memory to GPU memory, judged against the ceiling of the GPUs' own PCIe paths. */
final class GpuTraffic {
    private static final String TRAFFIC = "GPU writes";

    /** On a link that is slow itself, a GPU need only come this near to host memory, so that the fault is reported once. */
    private static final double SHARE_OF_HOST = 0.9;

    private GpuTraffic() {}

    static void run(LinkTests tests, MemorySpec.Location memory) {
        tests.begin("the test of GPU memory");
        try {
            tests.writesGbps.forEach((flow, gbps) -> writes(tests, memory, flow, gbps));
        } catch (TrialException e) {
            Finding unusable = TrafficFindings.gpuUnusable(e.failure());
            tests.run.rule("GPU memory", List.of(unusable), "");
        }
    }

    private static void writes(LinkTests tests, MemorySpec.Location memory, Flow flow, double hostGbps) {
        TestedLink tested = tests.run.tested(flow);
        Judge inHostMemory = tests.run.judge(flow);
        Judge judge = inHostMemory.forMemory(memory);
        double mark = hostGbps >= inHostMemory.passMarkGbps()
                ? judge.passMarkGbps()
                : Math.min(judge.passMarkGbps(), SHARE_OF_HOST * hostGbps);
        Rate rate = Bandwidths.writes(tested, memory, tests.writeWindow(), mark);
        if (rate.isSpoiled(mark)) {
            tests.notMeasured(LinkTests.ruleName(TRAFFIC, flow), rate.busiestEnd(), true);
            return;
        }
        Finding slow = TrafficFindings.slowGpu(
                tested.link().a().info(), tested.link().b().info(), rate.gbps(), hostGbps, mark);
        tests.record(TRAFFIC, rate.measurement(flow), judge, mark > 0, rate.gbps() < mark ? List.of(slow) : List.of());
    }
}
