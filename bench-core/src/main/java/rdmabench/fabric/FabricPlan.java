package rdmabench.fabric;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rdmabench.campaign.Campaign;
import rdmabench.campaign.Testbed;
import rdmabench.model.Finding;

/** The plan of {@code fabric}: it tests pairs of ports on every rail, and traces each bad pair to a port, a host or a path. */
public final class FabricPlan implements Campaign.Plan {
    /** A warning or a note that holds in more places than this is listed once. */
    private static final int MAX_REPEATS = 3;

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
        return all.stream()
                .collect(Collectors.groupingBy(
                        finding -> List.of(finding.severity(), finding.code(), finding.summary()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .flatMap(alike -> {
                    Finding first = alike.getFirst();
                    return first.fails() || alike.size() <= MAX_REPEATS
                            ? alike.stream()
                            : Stream.of(new Finding(
                                    first.code(),
                                    first.severity(),
                                    Blame.FABRIC,
                                    Optional.empty(),
                                    first.summary() + " (in " + alike.size() + " places)",
                                    "at " + first.place() + ": " + first.evidence() + "; the places are "
                                            + alike.stream().map(Finding::place).collect(Collectors.joining(", ")),
                                    first.remedy()));
                })
                .toList();
    }
}
