package rdmabench.check;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.TrialException;
import rdmabench.campaign.Bandwidths;
import rdmabench.campaign.LinkRun;
import rdmabench.diagnosis.Figures;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.Measurement;
import rdmabench.spec.MemorySpec;

/** Large writes from GPU memory to GPU memory, held against what host memory reached. */
final class GpuTraffic {
    private static final Duration WINDOW = Duration.ofMillis(200);

    /** On a link that is slow itself, a GPU need only come this near to host memory, so that the fault is reported once. */
    private static final double SHARE_OF_HOST = 0.9;

    private GpuTraffic() {}

    static void run(LinkRun run, MemorySpec.Location memory, Map<Flow, Double> hostGbps) {
        run.begin("the test of GPU memory");
        try {
            hostGbps.forEach((flow, gbps) -> writes(run, memory, flow, gbps));
        } catch (TrialException e) {
            Finding unusable = Fault.GPU_UNUSABLE.on(
                    e.end().info(),
                    "GPU memory cannot be used, though host memory can",
                    String.valueOf(e.getMessage()),
                    "run rdmabench doctor as root on that host, for peer memory, ACS and the IOMMU");
            run.rule("GPU memory", List.of(unusable), "");
        }
    }

    private static void writes(LinkRun run, MemorySpec.Location memory, Flow flow, double hostGbps) {
        Link way = CheckTraffic.way(run, flow);
        double mark = Math.min(run.judge().passMarkGbps(), SHARE_OF_HOST * hostGbps);
        Bandwidths.Result result = Bandwidths.writes(way, memory, WINDOW, mark);
        List<Finding> findings = new ArrayList<>();
        if (result.gbps() < mark) {
            findings.add(
                    Fault.SLOW_GPU.on(
                            way.a().info(),
                            "writes " + way + " reach " + Figures.gbps(result.gbps()) + " in GPU memory",
                            "host memory reaches " + Figures.gbps(hostGbps) + "; the pass mark is "
                                    + Figures.gbps(mark),
                            "use the GPU on each adapter's own PCIe switch, and run rdmabench doctor as root on both hosts for ACS and the IOMMU"));
            run.noteStarved(result.starved());
        }
        CheckTraffic.record(
                run,
                "GPU writes",
                result.plan().measurement(flow, result.bandwidth()).withMemory(Measurement.Memory.GPU),
                mark > 0,
                findings);
    }
}
