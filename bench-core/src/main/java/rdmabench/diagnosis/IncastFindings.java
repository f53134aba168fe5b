package rdmabench.diagnosis;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import rdmabench.model.Ceiling;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.model.LinkRate;
import rdmabench.model.PortRef;

/** The rules for many senders that write to one port at once. Each method takes the results of all its senders. */
public final class IncastFindings {
    /** A sender that gets less than this fraction of an equal share is treated unfairly. */
    private static final double FAIR_SHARE = 0.5;

    private IncastFindings() {}

    public static double sumGbps(List<? extends PairResult> results) {
        return results.stream().mapToDouble(PairResult::gbps).sum();
    }

    /** Jain's index: 1 for equal shares, and 1/n if one of n senders has everything. */
    public static double jain(List<? extends PairResult> results) {
        double squares = results.stream()
                .mapToDouble(result -> result.gbps() * result.gbps())
                .sum();
        return squares == 0 ? 0 : sumGbps(results) * sumGbps(results) / (results.size() * squares);
    }

    public static List<Finding> of(List<? extends PairResult> results) {
        PairResult least = Collections.min(results, Comparator.comparingDouble(PairResult::gbps));
        LinkEnd target = least.to();
        double sum = sumGbps(results);
        double mark = results.stream()
                .mapToDouble(result -> result.judge().passMarkGbps())
                .max()
                .orElseThrow();
        String remedy =
                "set PFC and ECN for the same priority on hosts and switches, and select that priority with --tclass; on InfiniBand, check the congestion control and the routing";
        Optional<? extends PairResult> starved =
                results.stream().filter(PairResult::isInconclusive).findFirst();
        if (sum < mark && starved.isPresent()) {
            return List.of(FailureDiagnosis.ofStarved(starved.get().from()));
        }
        if (sum < mark) {
            return List.of(Fault.INCAST_COLLAPSE.on(
                    target,
                    results.size() + " senders together reach only " + Figures.gbps(sum),
                    "it passed in pairs, and the pass mark is " + Figures.gbps(mark),
                    remedy));
        }
        double wire = Math.max(
                target.port().rate().map(LinkRate::dataGbps).orElse(sum),
                Ceilings.of(target, target).map(Ceiling::gbps).orElse(sum));
        if (sum > Judge.ABOVE_THE_WIRE * wire) {
            return List.of(
                    Fault.ABOVE_THE_WIRE.on(
                            target,
                            results.size() + " senders together reach " + Figures.gbps(sum)
                                    + ", more than this port can receive",
                            "its link carries at most " + Figures.gbps(wire),
                            "the traffic did not all cross this port's cable: check the routes and ARP settings, and test again"));
        }
        // A sender that is at its own ceiling could not take a larger share.
        return !least.isGood() && !least.isInconclusive() && least.gbps() < FAIR_SHARE * sum / results.size()
                ? List.of(Fault.INCAST_UNFAIR.on(
                        target,
                        "its senders get unequal shares",
                        PortRef.of(least.from()) + " got " + Figures.gbps(least.gbps()) + ", where an equal share is "
                                + Figures.gbps(sum / results.size()) + "; Jain's index is "
                                + Figures.of(jain(results)),
                        remedy))
                : List.of();
    }
}
