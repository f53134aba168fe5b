package rdmabench.fabric;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import rdmabench.campaign.DirectedPair;
import rdmabench.campaign.Port;
import rdmabench.campaign.PortDirection;
import rdmabench.campaign.Reading;

/** What the readings so far show of each port and host. It grows with the ports, not with the pairs. */
final class Evidence {
    /** The fastest reading that passed. */
    record Best(double gbps, Port partner) {}

    private final PassMarks marks;

    private final Map<PortDirection, Best> passes = new HashMap<>();
    private final Set<PortDirection> metOwnMark = new HashSet<>();
    private final Map<PortDirection, Long> bytes = new HashMap<>();
    private final Map<PortDirection.OfHost, Integer> passedTogether = new HashMap<>();
    private final Set<Integer> hostsThatPassedTogether = new HashSet<>();
    private final Map<Port, Set<Port>> partners = new HashMap<>();
    private final Set<String> railsThatPassed = new HashSet<>();

    Evidence(PassMarks marks) {
        this.marks = marks;
    }

    /** Takes readings that ran at the same time. */
    void add(List<Reading> readings) {
        Map<PortDirection.OfHost, Integer> passed = new HashMap<>();
        for (Reading reading : readings) {
            addTraffic(reading);
            if (reading.isGood()) {
                railsThatPassed.add(reading.pair().from().rail);
                for (PortDirection end : reading.pair().ends()) {
                    addPass(end, reading);
                    if (marks.canLoad(end.partnerIn(reading.pair()), end.port())) {
                        passed.merge(end.ofHost(), 1, Integer::sum);
                    }
                }
            }
        }
        passed.forEach((host, ports) -> {
            passedTogether.merge(host, ports, Math::max);
            if (ports > 1) {
                hostsThatPassedTogether.add(host.host());
            }
        });
    }

    private void addPass(PortDirection end, Reading reading) {
        Port partner = end.partnerIn(reading.pair());
        passes.merge(
                end, new Best(reading.gbps(), partner), BinaryOperator.maxBy(Comparator.comparingDouble(Best::gbps)));
        if (reading.gbps() >= marks.gbps(end.port())) {
            metOwnMark.add(end);
        }
    }

    /** Counts the bytes only, for traffic that says nothing of one pair's health. */
    void addTraffic(Reading reading) {
        reading.pair().ends().forEach(end -> bytes.merge(end, reading.bytes(), Long::sum));
    }

    /** Records a pair that was tested in both directions. Only a port's first few partners are kept. */
    void met(DirectedPair pair) {
        for (DirectedPair each : List.of(pair, pair.reversed())) {
            Set<Port> known = partners(each.from());
            if (known.size() < Schedule.PARTNERS) {
                known.add(each.to());
            }
        }
    }

    Set<Port> partners(Port port) {
        return partners.computeIfAbsent(port, _ -> new LinkedHashSet<>());
    }

    Optional<Best> best(PortDirection end) {
        return Optional.ofNullable(passes.get(end));
    }

    boolean hasReached(PortDirection end, double gbps) {
        return best(end).filter(best -> best.gbps() >= gbps).isPresent();
    }

    /** A pass with a slower partner, or on a shared wire, is not enough for this. */
    boolean hasMetOwnMark(PortDirection end) {
        return metOwnMark.contains(end);
    }

    long bytes(PortDirection end) {
        return bytes.getOrDefault(end, 0L);
    }

    /** The most of a host's ports that have passed at the same time, each with a partner that did not limit it. */
    int passedTogether(PortDirection.OfHost host) {
        return passedTogether.getOrDefault(host, 0);
    }

    /** The hosts on which two or more ports have passed at the same time, in either direction. */
    Set<Integer> hostsThatPassedTogether() {
        return hostsThatPassedTogether;
    }

    boolean hasPass(String rail) {
        return railsThatPassed.contains(rail);
    }
}
