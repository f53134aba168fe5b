package rdmabench.fabric;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import rdmabench.campaign.Campaign;
import rdmabench.campaign.Testbed;
import rdmabench.diagnosis.FabricFindings;
import rdmabench.model.Finding;

/** The plan of {@code fabric}: it tests pairs of ports on every rail, and traces each bad pair to a port, a host or a path. */
public final class FabricPlan implements Campaign.Plan {
    private final Testbed testbed;
    private final FabricSpec spec;
    private @Nullable FabricRun run;

    public FabricPlan(Testbed testbed, FabricSpec spec) {
        this.testbed = testbed;
        this.spec = spec;
    }

    @Override
    public void measure(Campaign campaign) {
        run = new FabricRun(campaign, testbed, spec);
        run.measure();
    }

    @Override
    public void record(Campaign campaign) {
        if (run != null) {
            run.record();
        }
    }

    @Override
    public String summary() {
        return requireNonNull(run).summary();
    }

    @Override
    public List<Finding> listed(List<Finding> all) {
        return FabricFindings.folded(all);
    }
}
