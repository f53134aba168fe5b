package rdmabench.fabric;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.campaign.Port;
import rdmabench.diagnosis.Ceilings;
import rdmabench.diagnosis.Expectations;
import rdmabench.diagnosis.Judge;
import rdmabench.diagnosis.SharedLimit;
import rdmabench.model.Ceiling;
import rdmabench.spec.MemorySpec;

/**
 * The rate that each port must reach to be proved good. It comes from the port alone. A pair's pass mark can be lower,
 * because the partner is slower or the port shares its wire.
 */
final class PassMarks {
    private final Map<Port, Double> marks = new HashMap<>();
    private final Map<Port, Double> ceilings = new HashMap<>();

    /** The least that a partner must carry while all ports of its host run, to load a port's host fully. */
    private final Map<Port, Double> loadedMarks = new HashMap<>();

    /** What is left of a port's ceiling while all ports of its host run. */
    private final Map<Port, Double> loadedCeilings = new HashMap<>();

    PassMarks(Collection<List<Port>> rails, Expectations expectations, MemorySpec.Location memory) {
        Map<Object, Long> users = rails.stream()
                .flatMap(List::stream)
                .flatMap(PassMarks::limits)
                .collect(Collectors.groupingBy(SharedLimit::key, Collectors.counting()));
        for (List<Port> rail : rails) {
            for (Port port : rail) {
                Optional<Ceiling> ceiling = new Judge(port.end(), port.end(), expectations)
                        .forMemory(memory)
                        .ceiling();
                marks.put(port, expectations.passMarkGbps(ceiling));
                double alone = ceiling.map(Ceiling::gbps).orElse(gbps(port));
                ceilings.put(port, alone);
                loadedCeilings.put(
                        port,
                        limits(port)
                                .mapToDouble(limit -> limit.gbps() / users.getOrDefault(limit.key(), 1L))
                                .reduce(alone, Math::min));
            }
            // With --expect-gbps the user accepts that a rail's fastest port has no equal to be tested with.
            if (expectations.gbps().isPresent() && rail.size() > 1) {
                List<Port> fastest = fastestFirst(rail);
                marks.put(fastest.getFirst(), gbps(fastest.get(1)));
            }
            // No port needs more than the second best, so that the best port has a partner too.
            double available = rail.stream()
                    .map(this::loadedCeiling)
                    .sorted(Comparator.reverseOrder())
                    .skip(1)
                    .findFirst()
                    .orElse(0.0);
            rail.forEach(port ->
                    loadedMarks.put(port, Math.min(available, loadedCeiling(port) * expectations.minPercent() / 100)));
        }
    }

    private static Stream<SharedLimit> limits(Port port) {
        return Ceilings.sharedLimits(port.end(), port.end()).stream();
    }

    private double loadedCeiling(Port port) {
        return requireNonNull(loadedCeilings.get(port));
    }

    double gbps(Port port) {
        return requireNonNull(marks.get(port));
    }

    /** Whether the partner is fast enough, if healthy, for the port to reach its own pass mark. */
    boolean canProve(Port partner, Port port) {
        return requireNonNull(ceilings.get(partner)) >= gbps(port) || gbps(partner) >= gbps(port);
    }

    /** The same while all ports of both hosts run. A partner that shares its PCIe link would hide a slow host. */
    boolean canLoad(Port partner, Port port) {
        return canProve(partner, port) && loadedCeiling(partner) >= requireNonNull(loadedMarks.get(port));
    }

    List<Port> fastestFirst(List<Port> rail) {
        return rail.stream()
                .sorted(Comparator.comparingDouble(this::gbps).reversed())
                .toList();
    }
}
