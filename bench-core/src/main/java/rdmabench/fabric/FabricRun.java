package rdmabench.fabric;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import rdmabench.campaign.Campaign;
import rdmabench.campaign.Port;
import rdmabench.campaign.PortDirection;
import rdmabench.campaign.Progress;
import rdmabench.campaign.Testbed;
import rdmabench.diagnosis.CoverageFindings;
import rdmabench.diagnosis.FabricFindings;
import rdmabench.diagnosis.Figures;
import rdmabench.model.Check;
import rdmabench.model.Finding;
import rdmabench.model.PortRef;
import rdmabench.spec.MemorySpec;

/** One fabric test, from the choice of rails to the result of each host. */
final class FabricRun {
    private final Campaign campaign;
    private final Testbed testbed;
    private final FabricSpec spec;
    private final Roster roster;
    private final List<Port> ports;
    private final Map<String, List<Port>> portsByHost;
    private final Rounds rounds;
    private @Nullable FaultLocator locator;

    FabricRun(Campaign campaign, Testbed testbed, FabricSpec spec) {
        this.campaign = campaign;
        this.testbed = testbed;
        this.spec = spec;
        roster = new Roster(campaign.sites(), testbed, spec);
        ports = roster.rails.values().stream().flatMap(List::stream).toList();
        portsByHost =
                ports.stream().collect(Collectors.groupingBy(port -> port.end().host()));
        rounds = new Rounds(
                testbed,
                spec,
                roster.rails,
                MemorySpec.DEFAULT.location(),
                campaign.document(),
                campaign::showProgress);
    }

    void measure() {
        campaign.noteTested(ports);
        testbed.watch(ports);
        rounds.runAll();
        locator().run(campaign::showProgress);
        if (spec.pattern() == FabricSpec.Layout.INCAST) {
            incast();
        }
        spec.gpu().filter(_ -> campaign.problems().isEmpty()).ifPresent(this::gpu);
    }

    /** It starts from the rounds that have run, so it is made when they end. */
    private FaultLocator locator() {
        locator = Objects.requireNonNullElseGet(locator, () -> new FaultLocator(rounds, roster.findings));
        return locator;
    }

    /** The rails with only the ports that were proved good, so that a bad port is reported once. */
    private Map<String, List<Port>> goodRails() {
        Map<String, List<Port>> good = new LinkedHashMap<>(roster.rails);
        good.replaceAll(
                (_, rail) -> rail.stream().filter(locator()::isProvedGood).toList());
        good.values().removeIf(rail -> rail.size() < 2);
        return good;
    }

    /** The same rounds and retests, from GPU memory to GPU memory. */
    private void gpu(MemorySpec.Location memory) {
        Consumer<Progress> shown =
                line -> campaign.showProgress(new Progress(line.stage(), line.text() + " (GPU memory)"));
        Rounds again = new Rounds(testbed, spec, goodRails(), memory, campaign.document(), shown);
        boolean finished = campaign.attempt(again::runAll);
        FaultLocator inGpuMemory = new FaultLocator(again, roster.findings);
        if (finished) {
            campaign.attempt(() -> inGpuMemory.run(shown));
        }
        if (again.directions == 0) {
            campaign.skip("GPU memory", "no pair was tested");
        } else {
            campaign.rule(
                    "GPU memory",
                    Blame.of(inGpuMemory, again).stream()
                            .map(FabricFindings::inGpuMemory)
                            .toList(),
                    firstTries(again));
        }
    }

    private static String firstTries(Rounds done) {
        return done.gbps.getCount() + " of " + done.directions + " directions passed on the first try";
    }

    private void incast() {
        Incast incast = new Incast(rounds, goodRails().values());
        campaign.attempt(() -> incast.run(campaign::showProgress));
        incast.summary()
                .ifPresentOrElse(
                        summary -> campaign.rule("incast", incast.findings, summary),
                        () -> campaign.problem("incast needs three good ports on one rail"));
    }

    void record() {
        Map<PortRef, Double> provedGbps = ports.stream().collect(Collectors.toMap(Port::ref, this::provedGbps));
        List<Finding> first = new ArrayList<>(Blame.of(locator(), rounds));
        first.addAll(spec.expectations().excuseLowRates(roster.findings, provedGbps));
        campaign.addFirst(first);
        Counters counters = new Counters(campaign.logs(), rounds.evidence);
        Set<Port> blamed =
                locator().badPorts.keySet().stream().map(PortDirection::port).collect(Collectors.toSet());
        campaign.judgeCounters(roster.rails.values().stream()
                .flatMap(rail -> counters.findings(rail, blamed, spec.pattern()).stream())
                .toList());
        recordLostHosts();
        campaign.sites().stream()
                .filter(site -> testbed.loss(site.host()).isEmpty())
                .forEach(site -> requireProof(site.host(), counters));
        Map<String, List<Finding>> placed = campaign.findings().stream().collect(Collectors.groupingBy(Finding::host));
        recordPaths(placed.getOrDefault(FabricFindings.FABRIC, List.of()));
        campaign.sites().forEach(site -> recordHost(site.host(), placed.getOrDefault(site.host(), List.of())));
    }

    private double provedGbps(Port port) {
        return PortDirection.both(port).stream()
                .mapToDouble(direction ->
                        rounds.evidence.best(direction).map(Evidence.Best::gbps).orElse(0.0))
                .min()
                .orElseThrow();
    }

    private void recordLostHosts() {
        List<Finding> lost = campaign.sites().stream()
                .flatMap(site -> testbed
                        .loss(site.host())
                        .map(cause -> CoverageFindings.hostLost(
                                site.host(), site.inventory().isPresent(), cause))
                        .stream())
                .toList();
        campaign.add(lost);
        if (!lost.isEmpty()) {
            campaign.problem(lost.size() + " of " + campaign.sites().size() + " hosts were unreachable or lost, first "
                    + lost.getFirst().host());
        }
    }

    private void requireProof(String host, Counters counters) {
        if (portsOf(host).stream().anyMatch(counters::stayedInOneCard)) {
            campaign.problem("the traffic of " + host + " never crossed a cable, which proves nothing");
        } else if (!isTested(host) && !roster.aliases.contains(host) && !campaign.wasInterrupted()) {
            campaign.problem(host + " had no partner to test a port with");
        }
    }

    private List<Port> portsOf(String host) {
        return portsByHost.getOrDefault(host, List.of());
    }

    private boolean isTested(String host) {
        return portsOf(host).stream()
                .anyMatch(port -> !rounds.evidence.partners(port).isEmpty());
    }

    private void recordHost(String host, List<Finding> found) {
        Check check = Check.forHost(host, found, Figures.count(portsOf(host).size(), "port"));
        boolean proved = isTested(host) && portsOf(host).stream().allMatch(locator()::isProvedGood);
        campaign.document()
                .check(
                        check.status() == Check.Status.FAIL || proved
                                ? check
                                : check.withStatus(Check.Status.SKIPPED, "not every port was shown to be good"));
    }

    private void recordPaths(List<Finding> found) {
        String detail = spec.pattern() + ", " + Figures.count(rounds.pairs, "pair") + " on "
                + Figures.count(roster.rails.size(), "rail") + ", traffic class " + spec.traffic() + "; "
                + firstTries(rounds);
        Check check = Check.of("paths", found, detail);
        campaign.document().check(check.withStatus(rounds.pairs == 0 ? Check.Status.SKIPPED : check.status(), detail));
    }

    String summary() {
        DoubleSummaryStatistics best = ports.stream()
                .flatMap(port -> PortDirection.both(port).stream())
                .flatMap(direction -> rounds.evidence.best(direction).stream())
                .mapToDouble(Evidence.Best::gbps)
                .summaryStatistics();
        return Figures.count(portsByHost.size(), "host") + "; "
                + Campaign.trainedRates(ports.stream().map(Port::end), true) + "; writes reach "
                + Figures.of(best.getMin()) + " to " + Figures.gbps(best.getMax())
                + (rounds.judged ? "" : ", not judged");
    }
}
