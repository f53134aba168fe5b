package rdmabench.fabric;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rdmabench.campaign.Port;
import rdmabench.campaign.PortDirection;
import rdmabench.campaign.PortLog;
import rdmabench.campaign.Testbed;
import rdmabench.diagnosis.CounterFindings;
import rdmabench.diagnosis.Figures;
import rdmabench.model.Check;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.HostResult;
import rdmabench.model.LinkRate;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;
import rdmabench.os.RunException;
import rdmabench.spec.MemorySpec;

/** One run of {@code fabric}: examine the hosts, test the pairs, find the culprits and judge. */
public final class FabricRun {
    private static final int MAX_EVENTS = 1000;

    /** A warning or a note that holds in more places is given once. */
    private static final int MAX_REPEATS = 3;

    private final Testbed testbed;
    private final FabricSpec spec;
    private final RunDocument.Builder document;
    private final Consumer<String> progress;
    private final List<Testbed.Site> sites;
    private final Roster roster;
    private final List<Port> ports;
    private final Rounds rounds;
    private final List<Finding> findings = new ArrayList<>();

    /** Why the run proves too little to pass. */
    private final List<String> problems = new ArrayList<>();

    private boolean interrupted;
    private int events;

    private FabricRun(Testbed testbed, FabricSpec spec, RunDocument.Builder document, Consumer<String> progress) {
        this.testbed = testbed;
        this.spec = spec;
        this.document = document;
        this.progress = progress;
        sites = testbed.reach();
        roster = new Roster(sites, testbed, spec);
        ports = roster.rails.values().stream().flatMap(List::stream).toList();
        rounds = new Rounds(testbed, spec, roster.rails, MemorySpec.DEFAULT.location(), document, progress);
    }

    /** Returns a document however the run ends. An interrupt of this thread ends it early. */
    public static RunDocument execute(
            Testbed testbed, FabricSpec spec, RunDocument.Builder document, Consumer<String> progress) {
        try {
            return new FabricRun(testbed, spec, document, progress).complete();
        } catch (RunException e) {
            return document.build(Verdict.ERROR, String.valueOf(e.getMessage()), Thread.interrupted());
        }
    }

    private RunDocument complete() {
        attempt(() -> {
            testbed.watch(ports);
            rounds.runAll();
        });
        FaultLocator inquiry = new FaultLocator(rounds, roster.findings);
        if (problems.isEmpty()) {
            attempt(() -> inquiry.run(progress));
        }
        if (problems.isEmpty() && spec.pattern() == FabricSpec.Layout.INCAST) {
            incast(inquiry);
        }
        spec.gpu().filter(_ -> problems.isEmpty()).ifPresent(memory -> gpu(memory, inquiry));
        findings.addAll(0, Blame.of(inquiry, rounds));
        Map<String, Port> byPlace = ports.stream().collect(Collectors.toMap(Port::toString, port -> port));
        roster.findings.forEach(finding -> findings.add(
                Fault.isTrainedLow(finding) && meetsNamedRate(byPlace.get(finding.place()))
                        ? finding.withSeverity(Finding.Severity.INFO)
                        : finding));
        Counters counters = counters(inquiry);
        Map<String, List<Port>> byHost =
                ports.stream().collect(Collectors.groupingBy(port -> port.end().host()));
        sites.forEach(site -> account(site, byHost.getOrDefault(site.host(), List.of()), counters));
        return conclude(byHost, inquiry);
    }

    private void attempt(Runnable work) {
        try {
            work.run();
        } catch (RunException e) {
            interrupted |= Thread.interrupted();
            problems.add(String.valueOf(e.getMessage()));
        }
    }

    /** The rails with only the ports that were proved good, so that a bad port is reported once. */
    private Map<String, List<Port>> goodRails(FaultLocator locator) {
        Map<String, List<Port>> good = new LinkedHashMap<>(roster.rails);
        good.replaceAll((_, rail) -> rail.stream().filter(locator::isProvedGood).toList());
        good.values().removeIf(rail -> rail.size() < 2);
        return good;
    }

    /** The same rounds and retests, from GPU memory to GPU memory. */
    private void gpu(MemorySpec.Location memory, FaultLocator inHostMemory) {
        Map<String, List<Port>> rails = goodRails(inHostMemory);
        Consumer<String> shown = text -> progress.accept(text + " (GPU memory)");
        Rounds again = new Rounds(testbed, spec, rails, memory, document, shown);
        attempt(again::runAll);
        FaultLocator inquiry = new FaultLocator(again, roster.findings);
        if (problems.isEmpty()) {
            attempt(() -> inquiry.run(shown));
        }
        List<Finding> found =
                Blame.of(inquiry, again).stream().map(Blame::onGpu).toList();
        findings.addAll(found);
        String detail = again.gbps.getCount() + " of " + again.directions + " directions passed on the first try";
        document.check(
                again.directions == 0
                        ? new Check("GPU memory", Check.Status.SKIPPED, detail)
                        : Check.of("GPU memory", found, detail));
    }

    private void incast(FaultLocator locator) {
        Incast incast = new Incast(rounds, goodRails(locator).values());
        attempt(() -> incast.run(progress));
        findings.addAll(incast.findings);
        incast.summary()
                .ifPresentOrElse(
                        summary -> document.check(Check.of("incast", incast.findings, summary)),
                        () -> problems.add("incast needs three good ports on one rail"));
    }

    private boolean meetsNamedRate(@Nullable Port port) {
        OptionalDouble named = spec.expectations().gbps();
        return port != null
                && named.isPresent()
                && PortDirection.both(port).stream()
                        .allMatch(half -> rounds.evidence.hasReached(half, named.getAsDouble()));
    }

    private Counters counters(FaultLocator inquiry) {
        Map<Port, PortLog> logs = new HashMap<>();
        attempt(() -> logs.putAll(testbed.readPorts(event -> {
            if (events++ < MAX_EVENTS) {
                document.event(event);
            }
        })));
        Counters counters = new Counters(logs, rounds.evidence, spec.pattern());
        Set<Port> blamed =
                inquiry.badPorts.keySet().stream().map(PortDirection::port).collect(Collectors.toSet());
        List<Finding> found = roster.rails.values().stream()
                .flatMap(rail -> counters.findings(rail, blamed).stream())
                .toList();
        findings.addAll(found);
        Map<String, Long> congestion = counters.congestion();
        long unknown = ports.size()
                - logs.size()
                + found.stream().filter(Fault.EVIDENCE_UNKNOWN::is).count();
        String detail = (ports.isEmpty()
                        ? "not read"
                        : unknown == 0
                                ? "no error, loss or flap"
                                : "unknown on " + unknown + " of " + ports.size() + " ports")
                + (congestion.isEmpty() ? "" : "; congestion: " + CounterFindings.describe(congestion));
        Check check = Check.of("counters and port events", found, detail);
        document.check(
                check.status() == Check.Status.PASS && (unknown > 0 || ports.isEmpty())
                        ? new Check(check.name(), Check.Status.SKIPPED, detail)
                        : check);
        return counters;
    }

    private void account(Testbed.Site site, List<Port> own, Counters counters) {
        document.host(new HostResult(
                site.host(),
                site.inventory(),
                own.stream().flatMap(port -> counters.changes(port).stream()).toList()));
        Optional<String> loss = testbed.loss(site.host());
        if (loss.isPresent()) {
            findings.add(
                    Fault.HOST_LOST.on(
                            site.host(),
                            Optional.empty(),
                            site.inventory().isPresent()
                                    ? "the host dropped out of the test"
                                    : "the host could not be reached",
                            loss.get(),
                            "see that it is up and that rdmabench starts there, then run again; a slow login needs a longer --timeout"));
        } else if (own.stream().anyMatch(counters::stayedInOneCard)) {
            problems.add("the traffic of " + site.host() + " never crossed a cable, which proves nothing");
        } else if (!isTested(own) && !roster.aliases.contains(site.host()) && !interrupted) {
            problems.add(site.host() + " had no partner to test a port with");
        }
    }

    private boolean isTested(List<Port> own) {
        return own.stream().anyMatch(port -> !rounds.evidence.partners(port).isEmpty());
    }

    private RunDocument conclude(Map<String, List<Port>> byHost, FaultLocator locator) {
        List<Finding> all = findings.stream().distinct().toList();
        Map<String, List<Finding>> placed = all.stream().collect(Collectors.groupingBy(Finding::host));
        document.check(pairs(placed.getOrDefault(Blame.FABRIC, List.of())));
        for (Testbed.Site site : sites) {
            List<Port> own = byHost.getOrDefault(site.host(), List.of());
            Check check =
                    Check.forHost(site.host(), placed.getOrDefault(site.host(), List.of()), count(own.size(), "port"));
            boolean proven = isTested(own) && own.stream().allMatch(locator::isProvedGood);
            document.check(
                    check.status() == Check.Status.FAIL || proven
                            ? check
                            : check.withStatus(Check.Status.SKIPPED, "not every port was shown to be good"));
        }
        document.findings(condensed(all));
        List<Finding> lost = all.stream().filter(Fault.HOST_LOST::is).toList();
        if (!lost.isEmpty()) {
            problems.addFirst(lost.size() + " of " + sites.size() + " hosts were unreachable or lost, first "
                    + lost.getFirst().host());
        }
        all.stream()
                .filter(Fault.NOT_PROVED::is)
                .findFirst()
                .ifPresent(first -> problems.add(first.place() + ": " + first.summary()));
        List<Finding> faults = all.stream()
                .filter(finding -> finding.fails() && !Fault.HOST_LOST.is(finding))
                .toList();
        if (faults.isEmpty()) {
            return problems.isEmpty()
                    ? document.build(
                            Verdict.PASS, ports.size() + " ports of " + byHost.size() + " hosts; " + rates(), false)
                    : document.build(Verdict.ERROR, problems.getFirst(), interrupted);
        }
        return document.build(
                Verdict.FAIL,
                faults.getFirst().place() + ": " + faults.getFirst().summary()
                        + (faults.size() > 1 ? "; and " + (faults.size() - 1) + " more" : "")
                        + (problems.isEmpty() ? "" : "; also " + problems.getFirst()),
                interrupted);
    }

    private Check pairs(List<Finding> found) {
        String detail = spec.pattern() + ", " + count(rounds.pairs, "pair") + " on "
                + count(roster.rails.size(), "rail") + ", traffic class " + spec.traffic() + "; "
                + rounds.gbps.getCount() + " of " + rounds.directions + " directions passed on the first try";
        Check check = Check.of("paths", found, detail);
        return new Check(check.name(), rounds.pairs == 0 ? Check.Status.SKIPPED : check.status(), detail);
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    private String rates() {
        DoubleSummaryStatistics best = ports.stream()
                .flatMap(port -> PortDirection.both(port).stream())
                .flatMap(half -> rounds.evidence.best(half).stream())
                .mapToDouble(Evidence.Best::gbps)
                .summaryStatistics();
        String trained = ports.stream()
                .map(port -> port.end().port().rate().map(LinkRate::toString).orElse("an unknown rate"))
                .distinct()
                .collect(Collectors.joining(" and "));
        return "links trained at " + trained + "; writes reach " + Figures.of(best.getMin()) + " to "
                + Figures.gbps(best.getMax()) + (rounds.judged ? "" : ", not judged");
    }

    private static List<Finding> condensed(List<Finding> all) {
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
