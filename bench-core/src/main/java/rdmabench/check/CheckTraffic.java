package rdmabench.check;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import rdmabench.agent.protocol.Limits;
import rdmabench.campaign.Campaign;
import rdmabench.campaign.LinkRun;
import rdmabench.campaign.Testbed;
import rdmabench.campaign.TwoHostPlan;
import rdmabench.diagnosis.Figures;
import rdmabench.model.Board;
import rdmabench.model.Flow;
import rdmabench.spec.MemorySpec;

/** The measurements of {@code check}: each link alone, and then all of them together. */
public final class CheckTraffic implements TwoHostPlan.Traffic {
    /** With several links, each is measured for this fraction of the usual time. */
    private static final double SHORTER = 0.5;

    private static final double FIBRE_US_PER_KM = 4.9;

    private final Testbed testbed;
    private final Optional<Duration> duration;
    private final boolean tcp;
    private final Optional<MemorySpec.Location> gpu;
    private final List<LinkTests> alone = new ArrayList<>();
    private Optional<String> together = Optional.empty();

    /** {@code duration} is the time for large writes, half of it each way. */
    public CheckTraffic(Testbed testbed, Optional<Duration> duration, boolean tcp, Optional<MemorySpec.Location> gpu) {
        duration.ifPresent(length -> Limits.requireWithin("--duration", length, Limits.ENDLESS_RUN));
        this.testbed = testbed;
        this.duration = duration;
        this.tcp = tcp;
        this.gpu = gpu;
    }

    @Override
    public void run(Campaign campaign, List<LinkRun> links) {
        boolean severalAtOnce = links.stream().filter(run -> !run.sharesPort()).count() > 1;
        Optional<Duration> eachWay = duration.map(length -> length.dividedBy(2));
        Set<Board> boards = new HashSet<>();
        for (LinkRun run : links) {
            LinkTests tests = new LinkTests(campaign, run, links.size() > 1 ? SHORTER : 1, links.size() > 1);
            alone.add(tests);
            run.attempt(() -> {
                tests.measure(
                        eachWay.filter(_ -> !severalAtOnce || run.sharesPort()),
                        boards.add(run.link().a().info().board()));
                gpu.ifPresent(memory -> GpuTraffic.run(tests, memory));
            });
        }
        if (severalAtOnce) {
            List<LinkRun> good = alone.stream()
                    .filter(tests -> tests.writesPassed() && !tests.run.sharesPort())
                    .map(tests -> tests.run)
                    .toList();
            together = new AllLinksAtOnce(campaign, testbed, good).measure(eachWay);
        }
        if (tcp) {
            // IP traffic would count as the port's packets, and so make RDMA's losses look rarer.
            campaign.finishCounters();
            alone.stream().filter(tests -> !tests.run.hasFailed()).forEach(TcpTraffic::run);
        }
    }

    @Override
    public String summary(List<LinkRun> links) {
        DoubleSummaryStatistics writes = alone.stream()
                .flatMap(tests -> tests.writesGbps.values().stream())
                .mapToDouble(gbps -> gbps)
                .summaryStatistics();
        OptionalDouble share = alone.stream()
                .flatMap(tests -> tests
                        .run
                        .judge(Flow.A_TO_B)
                        .ceiling()
                        .map(ceiling -> Collections.min(tests.writesGbps.values()) / ceiling.gbps())
                        .stream())
                .mapToDouble(each -> each)
                .min();
        boolean range = links.size() > 1 && !Figures.of(writes.getMin()).equals(Figures.of(writes.getMax()));
        return "writes reach "
                + (range
                        ? Figures.of(writes.getMin()) + " to " + Figures.gbps(writes.getMax())
                        : Figures.gbps(writes.getMin()))
                + " each way"
                + (share.isPresent()
                        ? ", " + (links.size() > 1 ? "at least " : "") + Figures.percent(share.getAsDouble(), 1)
                                + " of expected"
                        : links.getFirst().judge(Flow.A_TO_B).judgesRate() ? "" : ", not judged")
                + together.map(text -> "; " + text).orElse("");
    }

    @Override
    public Optional<String> remark() {
        return alone.stream()
                .flatMap(tests -> tests.longLinkUs().stream())
                .max(Comparator.naturalOrder())
                .map(us -> "the latency is " + Figures.of(us / 1e3) + " ms one way, as on about "
                        + Figures.rounded(us / FIBRE_US_PER_KM) + " km of fibre");
    }
}
