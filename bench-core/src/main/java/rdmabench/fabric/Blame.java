package rdmabench.fabric;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.campaign.DirectedPair;
import rdmabench.campaign.Port;
import rdmabench.campaign.PortDirection;
import rdmabench.campaign.Reading;
import rdmabench.diagnosis.FailureDiagnosis;
import rdmabench.diagnosis.Figures;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.PortRef;

/** Turns the fault locator's results into findings. */
final class Blame {
    /** The host name of a finding that blames no host. A script that drains hosts then leaves the good ones alone. */
    static final String FABRIC = "fabric";

    private static final PortRef NOWHERE = new PortRef(FABRIC, Optional.empty());
    private static final int LISTED = 4;
    private static final String HOST_REMEDY =
            "run rdmabench doctor there, and compare its PCIe links, NUMA nodes, memory speed, IOMMU and firmware set-up with a good host's";
    private static final String LOAD_REMEDY =
            "look for dead uplinks, unbalanced routes or missing PFC and ECN (ibdiagnet, or the switches' counters); if ports share a slot or uplinks by design, lower --parallel or --min-percent";

    private final FaultLocator locator;
    private final Rounds rounds;
    private final Map<String, List<Port>> rails;
    private final List<Finding> findings = new ArrayList<>();

    private Blame(FaultLocator locator, Rounds rounds) {
        this.locator = locator;
        this.rounds = rounds;
        this.rails = rounds.rails;
    }

    static List<Finding> of(FaultLocator locator, Rounds rounds) {
        Blame blame = new Blame(locator, rounds);
        blame.ports();
        blame.hosts();
        blame.paths();
        blame.unexplainedFailures();
        blame.slowUnderLoad();
        blame.unprovedPorts();
        blame.busyHosts();
        return blame.findings;
    }

    /** For a finding of the pass in GPU memory, whose ports have all passed in host memory. */
    static Finding onGpu(Finding finding) {
        boolean slow = Fault.isAny(finding, Fault.SLOW_PORT, Fault.SLOW_HOST, Fault.SLOW_PATH, Fault.SLOW_FABRIC);
        if (Fault.NOT_PROVED.is(finding)) {
            return Fault.NOT_PROVED.on(
                    finding.host(),
                    finding.port(),
                    "in GPU memory, " + finding.summary(),
                    finding.evidence(),
                    finding.remedy());
        }
        return !finding.fails()
                ? finding
                : (slow ? Fault.SLOW_GPU : Fault.GPU_UNUSABLE)
                        .on(
                                finding.host(),
                                finding.port(),
                                "in GPU memory, " + finding.summary(),
                                finding.evidence(),
                                "use the GPU on each adapter's own PCIe switch (--gpu nearest), and run rdmabench doctor as root there, for peer memory, ACS and the IOMMU");
    }

    /** The first few, and how many more there are. */
    private static String list(Collection<?> items) {
        return items.stream().limit(LISTED).map(String::valueOf).collect(Collectors.joining("; "))
                + (items.size() > LISTED ? "; and " + (items.size() - LISTED) + " more" : "");
    }

    private void ports() {
        Map<Integer, Long> portCounts = rails.values().stream()
                .flatMap(List::stream)
                .collect(Collectors.groupingBy(port -> port.host, Collectors.counting()));
        locator.badPorts.keySet().stream()
                .collect(Collectors.groupingBy(end -> end.port().host, TreeMap::new, Collectors.toList()))
                .forEach((host, ends) -> {
                    Map<Port, List<PortDirection>> byPort = ends.stream()
                            .collect(Collectors.groupingBy(
                                    PortDirection::port, LinkedHashMap::new, Collectors.toList()));
                    if (byPort.size() > 1 && byPort.size() == portCounts.getOrDefault(host, 0L)) {
                        blame(
                                ends,
                                Fault.SLOW_HOST,
                                Optional.empty(),
                                "all " + byPort.size() + " of its ports are",
                                HOST_REMEDY);
                    } else {
                        byPort.forEach((port, own) -> blame(
                                own,
                                Fault.SLOW_PORT,
                                Optional.of(port.end().portName()),
                                "the port is",
                                FailureDiagnosis.RESEAT + "; if it stays slow, replace the adapter"));
                    }
                });
    }

    private void blame(List<PortDirection> ends, Fault fault, Optional<String> port, String subject, String remedy) {
        List<Reading> readings = ends.stream()
                .flatMap(end -> requireNonNull(locator.badPorts.get(end)).stream())
                .toList();
        String directions = directions(ends.stream().map(PortDirection::sends));
        add(
                fault,
                new PortRef(ends.getFirst().port().end().host(), port),
                subject,
                " " + directions,
                "tested alone, with ports that passed: ",
                readings,
                remedy);
    }

    private static String directions(Stream<Boolean> sends) {
        Set<Boolean> all = sends.collect(Collectors.toSet());
        return all.size() > 1 ? "in both directions" : all.contains(true) ? "when sending" : "when receiving";
    }

    /** A test that failed outright keeps its own code and remedy. Only its place comes from the retests. */
    private void add(
            Fault fault,
            PortRef place,
            String subject,
            String when,
            String how,
            List<Reading> readings,
            String remedy) {
        Optional<Finding> failure =
                readings.stream().flatMap(reading -> reading.failure().stream()).findFirst();
        Reading best = Collections.max(readings, Comparator.comparingDouble(Reading::gbps));
        findings.add(failure.map(cause -> new Finding(
                        cause.code(),
                        Finding.Severity.FAIL,
                        place.host(),
                        place.port(),
                        subject + " failing" + when + ": " + cause.summary(),
                        cause.evidence() + "; " + how + list(readings),
                        cause.remedy()))
                .orElseGet(() -> fault.on(
                        place.host(),
                        place.port(),
                        subject + " slow" + when + ": " + best.figure(),
                        how + list(readings) + "; the pass mark is "
                                + Figures.gbps(best.judge().passMarkGbps()),
                        remedy)));
    }

    private void busyHosts() {
        Set<Integer> reported = new HashSet<>();
        rounds.starved.stream()
                .map(DirectedPair::from)
                .filter(port -> reported.add(port.host))
                .forEach(port -> findings.add(FailureDiagnosis.ofStarved(port.end())));
    }

    private void hosts() {
        locator.badHosts.keySet().stream()
                .collect(Collectors.groupingBy(PortDirection.OfHost::host, TreeMap::new, Collectors.toList()))
                .forEach((_, sides) -> {
                    List<Reading> readings = sides.stream()
                            .flatMap(side -> requireNonNull(locator.badHosts.get(side)).stream())
                            .toList();
                    DirectedPair pair = readings.getFirst().way();
                    add(
                            Fault.SLOW_HOST,
                            new PortRef(
                                    (sides.getFirst().sends() ? pair.from() : pair.to())
                                            .end()
                                            .host(),
                                    Optional.empty()),
                            "its ports pass one at a time, but together they are",
                            " " + directions(sides.stream().map(PortDirection.OfHost::sends)),
                            "tested with hosts that passed: ",
                            readings,
                            HOST_REMEDY);
                });
    }

    private void paths() {
        String remedy =
                "trace the route between the two (ibtracert, or traceroute), and read the errors and rates of its switch ports (ibqueryerrors, ibdiagnet)";
        locator.badPaths.stream()
                .filter(reading -> !locator.isBlamed(reading.way()))
                .collect(Collectors.groupingBy(
                        reading -> reading.way().from().rail, LinkedHashMap::new, Collectors.toList()))
                .forEach((rail, readings) -> add(
                        Fault.SLOW_PATH,
                        NOWHERE,
                        paths(rail, readings),
                        "",
                        "both ports pass with other partners; tested alone: ",
                        readings,
                        remedy));
        locator.undecided.forEach((rail, readings) -> {
            if (!rounds.evidence.hasPass(rail)
                    && rails.getOrDefault(rail, List.of()).size() > 2) {
                add(
                        Fault.SLOW_FABRIC,
                        NOWHERE,
                        "rail " + rail + " is",
                        " everywhere",
                        "no pair passed; tested alone: ",
                        readings,
                        "look for what its hosts share: the switches, their settings, the traffic class, or a slot or firmware setting; rdmabench check examines one pair in depth");
            } else {
                add(
                        Fault.SLOW_PATH,
                        NOWHERE,
                        "a port or " + paths(rail, readings),
                        "",
                        "there are too few good ports to find out which; tested alone: ",
                        readings,
                        "run again with two more hosts that are known to be good");
            }
        });
    }

    private static String paths(String rail, List<Reading> readings) {
        DirectedPair pair = readings.getFirst().way();
        long pairs = readings.stream()
                .map(reading -> Set.of(reading.way().from(), reading.way().to()))
                .distinct()
                .count();
        return pairs > 1
                ? pairs + " paths of rail " + rail + " are"
                : "the path " + (readings.size() > 1 ? pair.from() + " <-> " + pair.to() : pair) + " is";
    }

    private void unexplainedFailures() {
        Set<DirectedPair> onBadPaths = Stream.concat(
                        locator.badPaths.stream(),
                        locator.undecided.values().stream().flatMap(List::stream))
                .map(Reading::way)
                .collect(Collectors.toSet());
        Set<DirectedPair> unretested = locator.waiting.stream()
                .filter(pair -> !locator.isExplained(pair))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        rounds.failures.values().stream()
                .filter(reading -> isUnreported(reading)
                        || (!locator.isExplained(reading.way())
                                && !onBadPaths.contains(reading.way())
                                && !unretested.contains(reading.way())))
                .collect(Collectors.groupingBy(
                        reading -> reading.failure().orElseThrow().code(), TreeMap::new, Collectors.toList()))
                .forEach((_, readings) -> intermittent(readings));
        if (!unretested.isEmpty()) {
            findings.add(Fault.SLOW_FABRIC.on(
                    FABRIC,
                    Optional.empty(),
                    unretested.size() + " slow or failed directions were not retested",
                    list(unretested),
                    "fix the other findings, and run again to the end"));
        }
    }

    private void slowUnderLoad() {
        if (!locator.slowAgain.isEmpty() && locator.slowAgain.stream().noneMatch(Reading::isInconclusive)) {
            add(
                    Fault.SLOW_FABRIC,
                    NOWHERE,
                    "pairs pass alone, but most are",
                    " when all run together",
                    "",
                    locator.slowAgain,
                    LOAD_REMEDY);
        }
        Set<DirectedPair> failed =
                rounds.failures.values().stream().map(Reading::way).collect(Collectors.toSet());
        List<DirectedPair> recovered = locator.recovered.stream()
                .filter(pair -> !locator.isBlamed(pair) && !failed.contains(pair) && !rounds.starved.contains(pair))
                .toList();
        if (!recovered.isEmpty()) {
            findings.add(Fault.SLOW_UNDER_LOAD.on(
                    FABRIC,
                    Optional.empty(),
                    recovered.size() + " of " + rounds.directions
                            + " directions were slow in their round, and passed when retested",
                    list(recovered),
                    "if it happens again, " + LOAD_REMEDY));
        }
    }

    /** A rail that is bad everywhere, and a host that is blamed or lost, already have their finding. */
    private void unprovedPorts() {
        rails.values().stream()
                .flatMap(List::stream)
                .filter(port -> !locator.isProvedGood(port) && rounds.isPresent(port))
                .filter(port -> rounds.evidence.hasPass(port.rail) || !locator.undecided.containsKey(port.rail))
                .filter(port -> PortDirection.both(port).stream().noneMatch(locator::isBlamed))
                .forEach(port -> findings.add(notProved(port)));
    }

    private Finding notProved(Port port) {
        String summary = "the port was not proved good";
        String remedy = "fix any other finding, and run again with more hosts that are known to be good";
        List<PortDirection> below = PortDirection.both(port).stream()
                .filter(end -> !rounds.evidence.hasMetOwnMark(end))
                .toList();
        if (below.isEmpty()) {
            return Fault.NOT_PROVED.on(
                    port.end(),
                    summary,
                    locator.isUnprovedUnderLoad(port)
                            ? "it passed alone, but its host has not passed with all ports loaded"
                            : "it passed once, but was also one end of a slow or failed pair",
                    remedy);
        }
        String best = rounds.evidence
                .best(below.getFirst())
                .map(pass -> "its best pass was " + Figures.gbps(pass.gbps()) + ", with " + pass.partner())
                .orElse("it passed no test");
        boolean hasFastPartner = requireNonNull(rails.get(port.rail)).stream()
                .anyMatch(other -> !other.equals(port) && rounds.marks.canProve(other, port));
        return Fault.NOT_PROVED.on(
                port.end(),
                summary + (hasFastPartner ? "" : ": no other port on its rail is fast enough"),
                "it did not reach its pass mark of " + Figures.gbps(rounds.marks.gbps(port)) + " "
                        + directions(below.stream().map(PortDirection::sends)) + "; " + best,
                hasFastPartner
                        ? remedy
                        : "add a host with an equally fast port, or accept the lower rate with --expect-gbps");
    }

    /** Corrupt data is always reported. Another failure is reported if nothing else fails the run. */
    private boolean isUnreported(Reading failed) {
        Finding cause = failed.failure().orElseThrow();
        return Fault.CORRUPT_DATA.is(cause)
                ? findings.stream().noneMatch(Fault.CORRUPT_DATA::is)
                : rounds.isPresent(failed.way()) && findings.stream().noneMatch(Finding::fails);
    }

    /** A failed set-up names its own host. Any other failure may come from either port, or from the path. */
    private void intermittent(List<Reading> readings) {
        if (Fault.isAny(readings.getFirst().failure().orElseThrow(), Fault.LOCKED_MEMORY, Fault.SET_UP_FAILED)) {
            readings.forEach(reading -> findings.add(reading.failure().orElseThrow()));
        } else {
            readings.forEach(reading -> locator.doubt(reading.way()));
            add(
                    Fault.SLOW_PATH,
                    NOWHERE,
                    paths(readings.getFirst().way().from().rail, readings),
                    " at times",
                    "the retests did not find the cause: ",
                    readings,
                    "");
        }
    }
}
