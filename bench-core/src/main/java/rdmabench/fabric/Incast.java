package rdmabench.fabric;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import rdmabench.campaign.DirectedPair;
import rdmabench.campaign.Port;
import rdmabench.campaign.Reading;
import rdmabench.diagnosis.Ceilings;
import rdmabench.diagnosis.FailureDiagnosis;
import rdmabench.diagnosis.Figures;
import rdmabench.diagnosis.Judge;
import rdmabench.model.Ceiling;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.model.LinkRate;

/** Makes each port in turn the target of many senders, and judges the sum and the shares. */
final class Incast {
    private static final int MAX_SENDERS = 32;

    /** Keeps a target's agent within its limits on tests and queue pairs. */
    private static final int MAX_PAIRS_A_HOST = 256;

    /** A sender that gets less than this fraction of an equal share is treated unfairly. */
    private static final double FAIR_SHARE = 0.5;

    private record Target(List<Port> rail, int index) {
        Port port() {
            return rail.get(index);
        }
    }

    final List<Finding> findings = new ArrayList<>();
    private final Rounds rounds;
    private final List<List<Port>> rails;
    private final DoubleSummaryStatistics sums = new DoubleSummaryStatistics();
    private final DoubleSummaryStatistics fairness = new DoubleSummaryStatistics();
    private final IntSummaryStatistics senders = new IntSummaryStatistics();

    /** The rails hold only the ports that have passed in pairs. */
    Incast(Rounds rounds, Collection<List<Port>> rails) {
        this.rounds = rounds;
        this.rails = rails.stream().filter(rail -> rail.size() > 2).toList();
    }

    void run(Consumer<String> progress) {
        Estimate estimate = new Estimate(progress);
        Map<Integer, List<Target>> hosts = rails.stream()
                .flatMap(rail -> IntStream.range(0, rail.size()).mapToObj(index -> new Target(rail, index)))
                .collect(Collectors.groupingBy(target -> target.port().host, TreeMap::new, Collectors.toList()));
        int done = 0;
        for (List<Target> targets : hosts.values()) {
            estimate.show("Incast " + (done + 1) + " of " + hosts.size(), (double) done / hosts.size());
            done++;
            List<List<DirectedPair>> groups = targets.stream()
                    .map(this::toward)
                    .filter(pairs -> pairs.size() > 1)
                    .toList();
            for (List<DirectedPair> batch :
                    Schedule.batches(groups, Math.min(MAX_PAIRS_A_HOST, rounds.spec.parallel()))) {
                for (List<Reading> first : measure(batch)) {
                    if (judge(first).isEmpty()) {
                        count(first);
                    } else {
                        // A bad result is measured again, with the target's other ports idle.
                        measure(first.stream().map(Reading::way).toList()).forEach(this::count);
                    }
                }
            }
        }
    }

    /** The senders are spread over the whole rail. */
    private List<DirectedPair> toward(Target target) {
        List<Port> rail = target.rail();
        int others = rail.size() - 1;
        int count = Math.min(others, Math.min(MAX_SENDERS, rounds.spec.parallel()));
        return IntStream.range(0, count)
                .mapToObj(i -> new DirectedPair(
                        rail.get((target.index() + 1 + i * others / count) % rail.size()), target.port()))
                .filter(rounds::isPresent)
                .toList();
    }

    /** The readings of each target whose senders all ran to the end. */
    private List<List<Reading>> measure(List<DirectedPair> batch) {
        Map<Port, Long> planned =
                batch.stream().collect(Collectors.groupingBy(DirectedPair::to, Collectors.counting()));
        return rounds.incast(batch).stream()
                .filter(reading -> reading.failure().isEmpty())
                .collect(Collectors.groupingBy(reading -> reading.way().to(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .filter(readings -> readings.size()
                        == planned.getOrDefault(readings.getFirst().way().to(), 0L))
                .toList();
    }

    private void count(List<Reading> readings) {
        findings.addAll(judge(readings));
        sums.accept(sum(readings));
        fairness.accept(jain(readings));
        senders.accept(readings.size());
    }

    private static double sum(List<Reading> readings) {
        return readings.stream().mapToDouble(Reading::gbps).sum();
    }

    /** Jain's index: 1 for equal shares, and 1/n if one of n senders has everything. */
    private static double jain(List<Reading> readings) {
        double squares = readings.stream()
                .mapToDouble(reading -> reading.gbps() * reading.gbps())
                .sum();
        return squares == 0 ? 0 : sum(readings) * sum(readings) / (readings.size() * squares);
    }

    private static List<Finding> judge(List<Reading> readings) {
        Reading least = Collections.min(readings, Comparator.comparingDouble(Reading::gbps));
        LinkEnd target = least.way().to().end();
        double sum = sum(readings);
        double mark = readings.stream()
                .mapToDouble(reading -> reading.judge().passMarkGbps())
                .max()
                .orElseThrow();
        String remedy =
                "set PFC and ECN for one priority on hosts and switches, and send in it with --tclass; on InfiniBand, check the congestion control and the routing";
        Optional<Reading> starved =
                readings.stream().filter(Reading::isInconclusive).findFirst();
        if (sum < mark && starved.isPresent()) {
            return List.of(FailureDiagnosis.ofStarved(starved.get().way().from().end()));
        }
        if (sum < mark) {
            return List.of(Fault.INCAST_COLLAPSE.on(
                    target,
                    readings.size() + " senders together reach only " + Figures.gbps(sum),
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
                            readings.size() + " senders together reach " + Figures.gbps(sum)
                                    + ", more than this port can receive",
                            "its link carries at most " + Figures.gbps(wire),
                            "the traffic did not all cross this port's cable: check the routes and ARP settings, and test again"));
        }
        // A sender that is at its own ceiling could not take a larger share.
        return !least.isGood() && !least.isInconclusive() && least.gbps() < FAIR_SHARE * sum / readings.size()
                ? List.of(Fault.INCAST_UNFAIR.on(
                        target,
                        "its senders get unequal shares",
                        least.way().from() + " got " + Figures.gbps(least.gbps()) + ", where an equal share is "
                                + Figures.gbps(sum / readings.size()) + "; Jain's index is "
                                + Figures.of(jain(readings)),
                        remedy))
                : List.of();
    }

    /** Empty if no rail has a target and two senders. */
    Optional<String> summary() {
        return sums.getCount() == 0
                ? Optional.empty()
                : Optional.of(sums.getCount() + " targets with up to " + senders.getMax() + " senders each took "
                        + Figures.of(sums.getMin()) + " to " + Figures.gbps(sums.getMax())
                        + "; the lowest fairness (Jain's index) was " + Figures.of(fairness.getMin()));
    }
}
