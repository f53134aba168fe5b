package rdmabench.fabric;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;

/** What the readings so far show of each port and host. It grows with the ports, not with the pairs. */
final class Evidence {
    /** A reading, with no more than is needed of it later. */
    record Best(double gbps, Port partner) {}

    private final Map<PortDirection, Best> passes = new HashMap<>();
    private final Map<PortDirection, Double> marks = new HashMap<>();
    private final Map<PortDirection, Long> bytes = new HashMap<>();
    private final Map<PortDirection.OfHost, Integer> passedTogether = new HashMap<>();
    private final Map<Port, Set<Port>> partners = new HashMap<>();
    private final Set<String> railsThatPassed = new HashSet<>();

    /** Takes readings that ran at the same time. */
    void add(List<Reading> readings) {
        Map<PortDirection.OfHost, List<Reading>> byHost = new HashMap<>();
        for (Reading reading : readings) {
            for (PortDirection half : reading.way().halves()) {
                Port partner = half.sends() ? reading.way().to() : reading.way().from();
                byHost.computeIfAbsent(half.ofHost(), _ -> new ArrayList<>()).add(reading);
                marks.merge(half, reading.judge().passMarkGbps(), Math::max);
                bytes.merge(half, reading.bytes(), Long::sum);
                if (reading.isGood()) {
                    passes.merge(
                            half,
                            new Best(reading.gbps(), partner),
                            BinaryOperator.maxBy(Comparator.comparingDouble(Best::gbps)));
                    railsThatPassed.add(partner.rail);
                }
            }
        }
        byHost.forEach((side, own) -> {
            if (own.stream().allMatch(Reading::isGood)) {
                passedTogether.merge(side, own.size(), Math::max);
            }
        });
    }

    /** For traffic that says nothing of one pair's health. */
    void addTraffic(Reading reading) {
        reading.way().halves().forEach(half -> bytes.merge(half, reading.bytes(), Long::sum));
    }

    /** For a pair that was tested both ways. Only a port's first few partners are kept. */
    void met(DirectedPair way) {
        for (DirectedPair each : List.of(way, way.reversed())) {
            Set<Port> known = partners(each.from());
            if (known.size() < Schedule.PARTNERS) {
                known.add(each.to());
            }
        }
    }

    Set<Port> partners(Port port) {
        return partners.computeIfAbsent(port, _ -> new LinkedHashSet<>());
    }

    Optional<Best> best(PortDirection half) {
        return Optional.ofNullable(passes.get(half));
    }

    /** A pass beside a partner that trained low proves less than one at the full rate. */
    boolean hasReached(PortDirection half, double markGbps) {
        return best(half).filter(best -> best.gbps() >= markGbps).isPresent();
    }

    /** The highest that it was held to. */
    double markGbps(PortDirection half) {
        return marks.getOrDefault(half, 0.0);
    }

    long bytes(PortDirection half) {
        return bytes.getOrDefault(half, 0L);
    }

    /** The most of a host's ports that have run at once, with none of them slow. */
    int passedTogether(PortDirection.OfHost side) {
        return passedTogether.getOrDefault(side, 0);
    }

    boolean hasPass(String rail) {
        return railsThatPassed.contains(rail);
    }
}
