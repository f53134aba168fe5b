package rdmabench.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import rdmabench.model.Ceiling;
import rdmabench.model.LinkEnd;

/**
 * What flows that run at the same time can expect, where they share a wire or a PCIe link by design.
 *
 * <p>A shared limit is divided in proportion to what each flow got, so that only the total is judged. Take two 200G ports on one
 * card whose PCIe link carries 225 Gb/s. If they reach 130 and 90 Gb/s, they are held to 133 and 92 Gb/s, and both pass. If they
 * reach 60 Gb/s each, they are held to 112 Gb/s each, and both fail.
 */
public final class SharedCeilings {
    private SharedCeilings() {}

    /** A flow of large writes, and the rate that it reached. */
    public record Load(LinkEnd from, LinkEnd to, double gbps) {}

    /** For each load in turn, its share of the tightest limit. Empty where nothing holds it under its own ceiling. */
    public static List<Optional<Ceiling>> of(List<Load> loads) {
        List<List<SharedLimit>> limits = loads.stream()
                .map(load -> Ceilings.sharedLimits(load.from(), load.to()))
                .toList();
        Map<Object, DoubleSummaryStatistics> totals = new HashMap<>();
        for (int i = 0; i < loads.size(); i++) {
            for (SharedLimit limit : limits.get(i)) {
                totals.computeIfAbsent(limit.key(), _ -> new DoubleSummaryStatistics())
                        .accept(loads.get(i).gbps());
            }
        }
        return IntStream.range(0, loads.size())
                .mapToObj(i -> share(loads.get(i), limits.get(i), totals))
                .toList();
    }

    private static Optional<Ceiling> share(
            Load load, List<SharedLimit> limits, Map<Object, DoubleSummaryStatistics> totals) {
        Optional<Ceiling> lowest = Optional.empty();
        for (SharedLimit limit : limits) {
            DoubleSummaryStatistics total = requireNonNull(totals.get(limit.key()));
            if (total.getCount() > 1 && load.gbps() > 0) {
                double gbps = limit.gbps() * load.gbps() / total.getSum();
                Optional<Ceiling> current = lowest;
                lowest = current.or(() -> Ceilings.of(load.from(), load.to()))
                        .filter(ceiling -> gbps < ceiling.gbps())
                        .map(ceiling ->
                                new Ceiling(gbps, ceiling.limit(), ceiling.host(), "a share of " + limit.description()))
                        .or(() -> current);
            }
        }
        return lowest;
    }
}
