package rdmabench.check;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import rdmabench.agent.client.Link;
import rdmabench.campaign.Campaign;
import rdmabench.campaign.DirectedPair;
import rdmabench.campaign.LinkRun;
import rdmabench.campaign.MeanRate;
import rdmabench.campaign.Reading;
import rdmabench.campaign.Testbed;
import rdmabench.diagnosis.FailureDiagnosis;
import rdmabench.diagnosis.Figures;
import rdmabench.diagnosis.TrafficFindings;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.LinkEnd;
import rdmabench.model.Measurement;
import rdmabench.spec.MemorySpec;

/** Loads the links that passed alone at the same time, which shows a PCIe switch or a memory limit that they share. */
final class AllLinksAtOnce {
    private static final int ATTEMPTS = 3;
    private static final String TRAFFIC = "all links at once";

    private final Campaign campaign;
    private final Testbed testbed;
    private final List<LinkRun> links;

    AllLinksAtOnce(Campaign campaign, Testbed testbed, List<LinkRun> links) {
        this.campaign = campaign;
        this.testbed = testbed;
        this.links = links;
    }

    /** Returns the result for the headline. {@code sustained} is how long to run each way, if not briefly. */
    Optional<String> measure(Optional<Duration> sustained) {
        if (links.size() < 2) {
            campaign.skip(TRAFFIC, "fewer than two links passed alone");
            return Optional.empty();
        }
        campaign.begin("writes on " + TRAFFIC);
        List<Double> totals = LinkTests.ONE_WAY.stream()
                .flatMap(flow ->
                        judge(
                                flow,
                                sustained.map(length -> meanOver(flow, length)).orElseGet(() -> best(flow)))
                                .stream())
                .toList();
        return Optional.of(
                totals.size() < LinkTests.ONE_WAY.size()
                        ? "the links were not measured together"
                        : Figures.gbps(Collections.min(totals)) + " together");
    }

    /** A reading for each link, in order. */
    private List<Reading> once(Flow flow) {
        List<Reading> readings = testbed.write(
                links.stream().map(run -> run.tested(flow).pair()).toList(),
                Testbed.Load.TOGETHER,
                MemorySpec.DEFAULT.location());
        testbed.requireAll();
        return readings;
    }

    private static boolean hasFailure(List<Reading> readings) {
        return readings.stream().anyMatch(reading -> reading.failure().isPresent());
    }

    private static double total(List<Reading> readings) {
        return readings.stream().mapToDouble(Reading::gbps).sum();
    }

    private List<Reading> best(Flow flow) {
        List<Reading> best = List.of();
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            List<Reading> readings = once(flow);
            if (hasFailure(readings) || readings.stream().allMatch(Reading::isGood)) {
                return readings;
            }
            best = total(readings) >= total(best) ? readings : best;
        }
        return best;
    }

    private List<Reading> meanOver(Flow flow, Duration length) {
        Map<DirectedPair, MeanRate> means = new HashMap<>();
        while (true) {
            List<Reading> readings = once(flow);
            if (hasFailure(readings)) {
                return readings;
            }
            for (Reading reading : readings) {
                Measurement run = reading.measurement().orElseThrow();
                means.computeIfAbsent(reading.pair(), _ -> new MeanRate(run.sizeBytes()))
                        .add(run.bandwidth().orElseThrow());
            }
            if (means.values().stream().allMatch(mean -> mean.length().compareTo(length) >= 0)) {
                return readings.stream()
                        .map(reading -> reading.with(
                                requireNonNull(means.get(reading.pair())).mean()))
                        .toList();
            }
        }
    }

    /** Returns the total, unless it could not be measured. */
    private Optional<Double> judge(Flow flow, List<Reading> readings) {
        String rule = LinkTests.ruleName("writes on " + TRAFFIC, flow);
        if (hasFailure(readings)) {
            for (int i = 0; i < links.size(); i++) {
                readings.get(i).failure().ifPresent(links.get(i)::fail);
            }
            campaign.skip(rule, "a link failed");
            return Optional.empty();
        }
        List<Reading> slow =
                readings.stream().filter(reading -> !reading.isGood()).toList();
        if (!slow.isEmpty() && slow.stream().allMatch(Reading::starved)) {
            LinkEnd busy = slow.getFirst().link().a().info();
            campaign.add(List.of(FailureDiagnosis.ofSpoiledFigure(busy, rule)));
            campaign.skip(rule, "not measured: the CPUs of " + busy.host() + " were busy");
            return Optional.empty();
        }
        for (int i = 0; i < links.size(); i++) {
            Reading reading = readings.get(i);
            Measurement measurement =
                    reading.measurement().orElseThrow().withFlow(flow).withPurpose(Measurement.Purpose.TOGETHER);
            links.get(i)
                    .add(reading.judge()
                            .ceiling()
                            .map(ceiling -> measurement.withCeiling(ceiling.gbps()))
                            .orElse(measurement));
        }
        campaign.rule(
                rule, slow.isEmpty() ? List.of() : List.of(finding(readings, slow)), Figures.gbps(total(readings)));
        return Optional.of(total(readings));
    }

    private static Finding finding(List<Reading> all, List<Reading> slow) {
        Link link = slow.getFirst().link();
        return TrafficFindings.slowTogether(
                link.a().info().host(),
                link.b().info().host(),
                all.size(),
                total(all),
                slow.stream().map(Reading::toString).toList());
    }
}
