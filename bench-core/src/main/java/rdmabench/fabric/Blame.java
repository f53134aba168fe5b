package rdmabench.fabric;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.campaign.FailureDiagnosis;
import rdmabench.diagnosis.Figures;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.PortRef;

/** An inquiry's results as findings. */
final class Blame {
    /** Stands for the host in a finding that blames none, so that a script which drains hosts leaves the good ones alone. */
    static final String FABRIC = "fabric";

    private static final PortRef NOWHERE = new PortRef(FABRIC, Optional.empty());
    private static final int LISTED = 4;
    private static final String HOST_REMEDY =
            "run rdmabench doctor there, and compare its PCIe links, NUMA nodes, memory speed, IOMMU and firmware set-up with a good host's";
    private static final String LOAD_REMEDY =
            "look for dead uplinks, unbalanced routes or missing PFC and ECN (ibdiagnet, or the switches' counters); if ports share a slot or uplinks by design, lower --parallel or --min-percent";

    private final FaultLocator inquiry;
    private final Rounds rounds;
    private final Map<String, List<Port>> rails;
    private final List<Finding> findings = new ArrayList<>();

    private Blame(FaultLocator inquiry, Rounds rounds, Map<String, List<Port>> rails) {
        this.inquiry = inquiry;
        this.rounds = rounds;
        this.rails = rails;
    }

    static List<Finding> of(FaultLocator inquiry, Rounds rounds, Map<String, List<Port>> rails) {
        Blame blame = new Blame(inquiry, rounds, rails);
        blame.ports();
        blame.hosts();
        blame.paths();
        blame.rest();
        return blame.findings;
    }

    /** For a finding of the pass in GPU memory, whose ports have all passed in host memory. */
    static Finding onGpu(Finding finding) {
        boolean slow = Fault.isAny(finding, Fault.SLOW_PORT, Fault.SLOW_HOST, Fault.SLOW_PATH, Fault.SLOW_FABRIC);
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
        inquiry.badHalves.keySet().stream()
                .collect(Collectors.groupingBy(half -> half.port().host, TreeMap::new, Collectors.toList()))
                .forEach((host, halves) -> {
                    Map<Port, List<PortDirection>> byPort = halves.stream()
                            .collect(Collectors.groupingBy(
                                    PortDirection::port, LinkedHashMap::new, Collectors.toList()));
                    if (byPort.size() > 1 && byPort.size() == portCounts.getOrDefault(host, 0L)) {
                        blame(
                                halves,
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

    private void blame(List<PortDirection> halves, Fault fault, Optional<String> port, String subject, String remedy) {
        List<Reading> readings = halves.stream()
                .flatMap(half -> requireNonNull(inquiry.badHalves.get(half)).stream())
                .toList();
        String directions = directions(halves.stream().map(PortDirection::sends));
        add(
                fault,
                new PortRef(halves.getFirst().port().end().host(), port),
                subject,
                " " + directions,
                "alone, with known good partners: ",
                readings,
                remedy);
    }

    private static String directions(Stream<Boolean> sends) {
        Set<Boolean> all = sends.collect(Collectors.toSet());
        return all.size() > 1 ? "in both directions" : all.contains(true) ? "when sending" : "when receiving";
    }

    /** A failure keeps its own code and remedy, and takes the place that the retests found. */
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
        readings.stream()
                .filter(reading -> reading.starved() && reading.failure().isEmpty())
                .findFirst()
                .ifPresent(reading -> findings.add(
                        FailureDiagnosis.ofStarved(reading.way().from().end())));
    }

    /** Too few processors for all the ports at once is no fault of the host's hardware. */
    private void addUnlessStarved(List<Reading> readings, Runnable blame) {
        Optional<Reading> starved = readings.stream().filter(Reading::starved).findFirst();
        starved.ifPresentOrElse(
                reading -> findings.add(
                        FailureDiagnosis.ofStarved(reading.way().from().end())),
                blame);
    }

    private void hosts() {
        inquiry.badHosts.keySet().stream()
                .collect(Collectors.groupingBy(PortDirection.OfHost::host, TreeMap::new, Collectors.toList()))
                .forEach((_, sides) -> {
                    List<Reading> readings = sides.stream()
                            .flatMap(side -> requireNonNull(inquiry.badHosts.get(side)).stream())
                            .toList();
                    DirectedPair way = readings.getFirst().way();
                    addUnlessStarved(
                            readings,
                            () -> add(
                                    Fault.SLOW_HOST,
                                    new PortRef(
                                            (sides.getFirst().sends() ? way.from() : way.to())
                                                    .end()
                                                    .host(),
                                            Optional.empty()),
                                    "its ports pass one at a time, but together they are",
                                    " " + directions(sides.stream().map(PortDirection.OfHost::sends)),
                                    "with known good hosts: ",
                                    readings,
                                    HOST_REMEDY));
                });
    }

    private void paths() {
        String remedy =
                "trace the route between the two (ibtracert, or traceroute), and read the errors and rates of its switch ports (ibqueryerrors, ibdiagnet)";
        inquiry.badPaths.stream()
                .filter(reading -> !inquiry.isBlamed(reading.way()))
                .collect(Collectors.groupingBy(
                        reading -> reading.way().from().rail, LinkedHashMap::new, Collectors.toList()))
                .forEach((rail, readings) -> add(
                        Fault.SLOW_PATH,
                        NOWHERE,
                        paths(rail, readings),
                        "",
                        "alone, while both ends pass with other partners: ",
                        readings,
                        remedy));
        inquiry.undecided.forEach((rail, readings) -> {
            if (!rounds.evidence.hasPass(rail)
                    && rails.getOrDefault(rail, List.of()).size() > 2) {
                add(
                        Fault.SLOW_FABRIC,
                        NOWHERE,
                        "rail " + rail + " is",
                        " everywhere",
                        "no pair passed; alone: ",
                        readings,
                        "look for what its hosts share: the switches, their settings, the traffic class, or a slot or firmware setting; rdmabench check examines one pair in depth");
            } else {
                add(
                        Fault.SLOW_PATH,
                        NOWHERE,
                        paths(rail, readings),
                        "",
                        "there is no known good port to tell the ends from the path; alone: ",
                        readings,
                        "run again with one more host that is known to be good");
            }
        });
    }

    private static String paths(String rail, List<Reading> readings) {
        DirectedPair way = readings.getFirst().way();
        long pairs = readings.stream()
                .map(reading -> Set.of(reading.way().from(), reading.way().to()))
                .distinct()
                .count();
        return pairs > 1
                ? pairs + " paths of rail " + rail + " are"
                : "the path " + (readings.size() > 1 ? way.from() + " <-> " + way.to() : way) + " is";
    }

    private void rest() {
        Set<DirectedPair> onBadPaths = Stream.concat(
                        inquiry.badPaths.stream(),
                        inquiry.undecided.values().stream().flatMap(List::stream))
                .map(Reading::way)
                .collect(Collectors.toSet());
        Set<DirectedPair> unretested = inquiry.waiting.stream()
                .filter(way -> !inquiry.isExplained(way))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        rounds.failures.values().stream()
                .filter(reading -> isUnreported(reading)
                        || (!inquiry.isExplained(reading.way())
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
                    "mend the other findings, and run again to the end"));
        }
        if (!inquiry.slowAgain.isEmpty()) {
            addUnlessStarved(
                    inquiry.slowAgain,
                    () -> add(
                            Fault.SLOW_FABRIC,
                            NOWHERE,
                            "pairs pass alone, but most are",
                            " when all run together",
                            "",
                            inquiry.slowAgain,
                            LOAD_REMEDY));
        }
        Set<DirectedPair> failed =
                rounds.failures.values().stream().map(Reading::way).collect(Collectors.toSet());
        List<DirectedPair> recovered = inquiry.recovered.stream()
                .filter(way -> !inquiry.isBlamed(way) && !failed.contains(way))
                .toList();
        if (!recovered.isEmpty()) {
            findings.add(Fault.SLOW_UNDER_LOAD.on(
                    FABRIC,
                    Optional.empty(),
                    recovered.size() + " of " + rounds.ways
                            + " directions were slow in their round, and passed when retested",
                    list(recovered),
                    "if it happens again, " + LOAD_REMEDY));
        }
    }

    /** That an end is slow does not account for corrupt data, nor for any failure if the slowness only warned. */
    private boolean isUnreported(Reading failed) {
        Finding cause = failed.failure().orElseThrow();
        return Fault.CORRUPT_DATA.is(cause)
                ? findings.stream().noneMatch(Fault.CORRUPT_DATA::is)
                : rounds.isPresent(failed.way()) && findings.stream().noneMatch(Finding::fails);
    }

    /** A set-up that failed names its own host. Anything else may have been either end, or the path. */
    private void intermittent(List<Reading> readings) {
        if (Fault.isAny(readings.getFirst().failure().orElseThrow(), Fault.LOCKED_MEMORY, Fault.SET_UP_FAILED)) {
            readings.forEach(reading -> findings.add(reading.failure().orElseThrow()));
        } else {
            readings.forEach(reading -> inquiry.doubted.addAll(
                    List.of(reading.way().from(), reading.way().to())));
            add(
                    Fault.SLOW_PATH,
                    NOWHERE,
                    paths(readings.getFirst().way().from().rail, readings),
                    " at times",
                    "no retest placed the fault: ",
                    readings,
                    "");
        }
    }
}
