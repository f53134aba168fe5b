package rdmabench.fabric;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import rdmabench.campaign.Port;
import rdmabench.diagnosis.Ceilings;
import rdmabench.diagnosis.Expectations;
import rdmabench.model.Ceiling;

/**
 * The rate that each port must reach to be proved good. It comes from the port alone. A pair's pass mark can be lower,
 * because the partner is slower or the port shares its wire.
 */
final class PassMarks {
    private final Map<Port, Double> marks = new HashMap<>();
    private final Map<Port, Double> ceilings = new HashMap<>();

    PassMarks(Collection<List<Port>> rails, Expectations expectations) {
        for (List<Port> rail : rails) {
            for (Port port : rail) {
                Optional<Ceiling> ceiling = Ceilings.of(port.end(), port.end());
                marks.put(port, expectations.passMarkGbps(ceiling));
                ceilings.put(port, ceiling.map(Ceiling::gbps).orElse(marks.get(port)));
            }
            // With --expect-gbps the user accepts that a rail's fastest port has no equal to be tested with.
            if (expectations.gbps().isPresent() && rail.size() > 1) {
                List<Port> fastest = fastestFirst(rail);
                marks.put(fastest.getFirst(), gbps(fastest.get(1)));
            }
        }
    }

    double gbps(Port port) {
        return requireNonNull(marks.get(port));
    }

    /** Whether the partner is fast enough, if healthy, for the port to reach its own pass mark. */
    boolean canProve(Port partner, Port port) {
        return requireNonNull(ceilings.get(partner)) >= gbps(port) || gbps(partner) >= gbps(port);
    }

    List<Port> fastestFirst(List<Port> rail) {
        return rail.stream()
                .sorted(Comparator.comparingDouble(this::gbps).reversed())
                .toList();
    }
}
