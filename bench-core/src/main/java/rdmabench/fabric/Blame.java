package rdmabench.fabric;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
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
import rdmabench.diagnosis.FabricFindings;
import rdmabench.diagnosis.FailureDiagnosis;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Groups;

/** Groups the fault locator's results by port, host and path, so that each fault gets one finding. */
final class Blame {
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

    private void ports() {

        locator.badPorts.keySet().stream()
                .collect(Collectors.groupingBy(end -> end.port().host, TreeMap::new, Collectors.toList()))
                .forEach((host, ends) -> {
                    Map<Port, List<PortDirection>> byPort = ends.stream().collect(Groups.by(PortDirection::port));
                    if (byPort.size() > 1
                            && byPort.size() == locator.partners.portsOf(host).size()) {
                        findings.add(FabricFindings.slowHost(
                                ends.getFirst().port().end().host(), byPort.size(), directions(ends), readings(ends)));
                    } else {
                        byPort.forEach((port, own) ->
                                findings.add(FabricFindings.slowPort(port.end(), directions(own), readings(own))));
                    }
                });
    }

    private List<Reading> readings(List<PortDirection> ends) {
        return ends.stream()
                .flatMap(end -> requireNonNull(locator.badPorts.get(end)).stream())
                .toList();
    }

    private static FabricFindings.Directions directions(List<PortDirection> ends) {
        return FabricFindings.Directions.of(ends.stream().map(PortDirection::sends));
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
                    Port port = sides.getFirst().portIn(readings.getFirst().pair());
                    findings.add(FabricFindings.slowHostUnderLoad(
                            port.end().host(),
                            FabricFindings.Directions.of(sides.stream().map(PortDirection.OfHost::sends)),
                            readings));
                });
    }

    private void paths() {
        locator.badPaths.stream()
                .filter(reading -> !locator.isBlamed(reading.pair()))
                .collect(Groups.by(reading -> reading.pair().from().rail))
                .forEach((rail, readings) -> findings.add(FabricFindings.slowPaths(rail, readings)));
        locator.undecided.forEach((rail, readings) -> findings.add(
                !rounds.evidence.hasPass(rail)
                                && rails.getOrDefault(rail, List.of()).size() > 2
                        ? FabricFindings.slowRail(rail, readings)
                        : FabricFindings.slowPortOrPath(rail, readings)));
    }

    private void unexplainedFailures() {
        Set<DirectedPair> onBadPaths = Stream.concat(
                        locator.badPaths.stream(),
                        locator.undecided.values().stream().flatMap(List::stream))
                .map(Reading::pair)
                .collect(Collectors.toSet());
        Set<DirectedPair> unretested = locator.waiting.stream()
                .filter(pair -> !locator.isExplained(pair))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        rounds.failures.values().stream()
                .filter(reading -> isUnreported(reading)
                        || (!locator.isExplained(reading.pair())
                                && !onBadPaths.contains(reading.pair())
                                && !unretested.contains(reading.pair())))
                .collect(Collectors.groupingBy(
                        reading -> reading.failure().orElseThrow().code(), TreeMap::new, Collectors.toList()))
                .forEach((_, readings) -> intermittent(readings));
        if (!unretested.isEmpty()) {
            findings.add(FabricFindings.notRetested(
                    unretested.stream().map(Blame::path).toList()));
        }
    }

    private void slowUnderLoad() {
        if (!locator.slowAgain.isEmpty() && locator.slowAgain.stream().noneMatch(Reading::isInconclusive)) {
            findings.add(FabricFindings.slowTogether(locator.slowAgain));
        }
        Set<DirectedPair> failed =
                rounds.failures.values().stream().map(Reading::pair).collect(Collectors.toSet());
        List<DirectedPair> recovered = locator.recovered.stream()
                .filter(pair -> !locator.isBlamed(pair) && !failed.contains(pair) && !rounds.starved.contains(pair))
                .toList();
        if (!recovered.isEmpty()) {
            findings.add(FabricFindings.passedWhenRetested(
                    recovered.stream().map(Blame::path).toList(), rounds.directions));
        }
    }

    private static FabricFindings.Path path(DirectedPair pair) {
        return new FabricFindings.Path(pair.from().end(), pair.to().end());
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
        List<PortDirection> below = PortDirection.both(port).stream()
                .filter(end -> !rounds.evidence.hasMetOwnMark(end))
                .toList();
        if (below.isEmpty()) {
            return FabricFindings.portInDoubt(port.end(), locator.isUnprovedUnderLoad(port));
        }
        Optional<FabricFindings.BestPass> best = rounds.evidence
                .best(below.getFirst())
                .map(pass ->
                        new FabricFindings.BestPass(pass.gbps(), pass.partner().end()));
        boolean hasFastPartner = requireNonNull(rails.get(port.rail)).stream()
                .anyMatch(other -> !other.equals(port) && rounds.marks.canProve(other, port));
        return FabricFindings.portBelowMark(
                port.end(), rounds.marks.gbps(port), directions(below), best, hasFastPartner);
    }

    /** Corrupt data is always reported. Another failure is reported if nothing else fails the run. */
    private boolean isUnreported(Reading failed) {
        Finding cause = failed.failure().orElseThrow();
        return Fault.CORRUPT_DATA.is(cause)
                ? findings.stream().noneMatch(Fault.CORRUPT_DATA::is)
                : rounds.isPresent(failed.pair()) && findings.stream().noneMatch(Finding::fails);
    }

    /** A failed set-up names its own host. Any other failure may come from either port, or from the path. */
    private void intermittent(List<Reading> readings) {
        if (Fault.isAny(readings.getFirst().failure().orElseThrow(), Fault.LOCKED_MEMORY, Fault.SET_UP_FAILED)) {
            readings.forEach(reading -> findings.add(reading.failure().orElseThrow()));
        } else {
            readings.forEach(reading -> locator.doubt(reading.pair()));
            findings.add(FabricFindings.intermittent(readings.getFirst().pair().from().rail, readings));
        }
    }
}
