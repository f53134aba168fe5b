package rdmabench.fabric;

import java.util.ArrayList;
import java.util.Collection;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import rdmabench.campaign.DirectedPair;
import rdmabench.campaign.Port;
import rdmabench.campaign.Progress;
import rdmabench.campaign.Reading;
import rdmabench.diagnosis.Figures;
import rdmabench.diagnosis.IncastFindings;
import rdmabench.model.Finding;
import rdmabench.model.Groups;

/** Makes each port in turn the target of many senders, and keeps the sums and the shares. */
final class Incast {
    private static final int MAX_SENDERS = 32;

    /** Keeps a target's agent within its limits on tests and queue pairs. */
    private static final int MAX_PAIRS_A_HOST = 256;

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

    void run(Consumer<Progress> progress) {
        Estimate estimate = new Estimate(Progress.Stage.INCAST, progress);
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
                    if (IncastFindings.of(first).isEmpty()) {
                        count(first);
                    } else {
                        // A bad result is measured again, with the target's other ports idle.
                        measure(first.stream().map(Reading::pair).toList()).forEach(this::count);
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
                .collect(Groups.by(reading -> reading.pair().to()))
                .values()
                .stream()
                .filter(readings -> readings.size()
                        == planned.getOrDefault(readings.getFirst().pair().to(), 0L))
                .toList();
    }

    private void count(List<Reading> readings) {
        findings.addAll(IncastFindings.of(readings));
        sums.accept(IncastFindings.sumGbps(readings));
        fairness.accept(IncastFindings.jain(readings));
        senders.accept(readings.size());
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
