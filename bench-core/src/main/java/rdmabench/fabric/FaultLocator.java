package rdmabench.fabric;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import rdmabench.campaign.DirectedPair;
import rdmabench.campaign.Port;
import rdmabench.campaign.PortDirection;
import rdmabench.campaign.Progress;
import rdmabench.campaign.Reading;
import rdmabench.model.Finding;

/**
 * Traces slow and failed pairs to a port, a host or a path, and proves the other ports good. A port is good once it has
 * met its own pass mark in both directions. It is blamed if it is bad with two good ports while the fabric is otherwise
 * idle. Any other port is not proved.
 *
 * <p>For example, take five hosts with one port each. A, B, C and D have a ceiling of 396 Gb/s, so their pass mark is
 * 356. Q trained at a quarter of that rate, so its pass mark is 89. A has a fault, and sends at only 198.
 *
 * <ol>
 *   <li>In the rounds, suppose that A meets only Q. A to Q reads 99, and passes. That proves Q, but not A.
 *   <li>A is paired again, with a port that can carry 356. A to B reads 198, also when it runs alone. The cause is A, B
 *       or the path between them.
 *   <li>Each end is tested with good ports, and Q is not one. C to B reads 395, which clears B. A to C and A to D both
 *       read 198, so A is blamed: it is slow when sending.
 * </ol>
 *
 * Had A to C read 395, the path from A to B would be blamed. Without C and D, the run would fail, but neither A
 * nor B would be blamed or proved.
 *
 * <p>A figure that a busy CPU explains is no evidence. It neither blames a port nor proves it.
 */
final class FaultLocator {
    /** Limits the retests to several minutes. Pairs that are left over are reported as not retested. */
    static final int MAX_RETESTS = 2000;

    /** If nothing has passed on a rail, its retests stop after this many bad pairs. */
    private static final int SAMPLES_OF_A_RAIL = 8;

    /** How many partners an unproved port or host is given. */
    private static final int ATTEMPTS = 3;

    /** How many waiting pairs are looked at for each place in a batch. */
    private static final int LOOK_AHEAD = 64;

    /** The blamed port directions, each with its bad readings with good ports. */
    final Map<PortDirection, List<Reading>> badPorts = new LinkedHashMap<>();

    /** Hosts whose ports pass alone but not together, each with the slow readings of its last test. */
    final Map<PortDirection.OfHost, List<Reading>> badHosts = new LinkedHashMap<>();

    /** Pairs that are bad alone, although both ends pass with others. */
    final List<Reading> badPaths = new ArrayList<>();

    /** By rail, the pairs that are bad alone, with too few good ports to find the cause. */
    final Map<String, List<Reading>> undecided = new LinkedHashMap<>();

    /** Pairs that were bad in their round, and passed when retested. */
    final List<DirectedPair> recovered = new ArrayList<>();

    /** Pairs that were slow again when a round was repeated. That is done if most pairs passed only when retested. */
    final List<Reading> slowAgain = new ArrayList<>();

    /** The bad pairs of the rounds that have not been retested yet. */
    final Deque<DirectedPair> waiting;

    final Partners partners;

    private final Rounds rounds;
    private final Evidence evidence;

    private final Set<DirectedPair> suspects;
    private final Set<DirectedPair> badAlone = new HashSet<>();

    /** The rate that each end of a bad pair has since reached with another partner. */
    private final Map<PortDirection, Double> cleared = new HashMap<>();

    /** Ends of a bad pair that were neither cleared nor blamed. */
    private final Set<PortDirection> doubted = new HashSet<>();

    /** By rail, the pairs that were bad alone, or inconclusive alone. */
    private final Map<String, Integer> misses = new HashMap<>();

    private final Set<PortDirection.OfHost> loadedHosts = new HashSet<>();
    private final Set<PortDirection.OfHost> unprovedUnderLoad = new HashSet<>();
    private int retests;

    /** {@code findings} are those of the hosts' inventories. A host that fails one is not used as a good partner. */
    FaultLocator(Rounds rounds, Collection<Finding> findings) {
        this.rounds = rounds;
        this.evidence = rounds.evidence;
        this.partners = new Partners(rounds, findings, this::isBlamed);
        this.waiting = new ArrayDeque<>(rounds.suspects);
        this.suspects = Set.copyOf(rounds.suspects);
    }

    /** Whether the port has met its own pass mark in both directions, and no test has put it or its host in doubt. */
    boolean isProvedGood(Port port) {
        return !isUnprovedUnderLoad(port)
                && PortDirection.both(port).stream()
                        .allMatch(end -> evidence.hasMetOwnMark(end) && !doubted.contains(end) && !isBlamed(end));
    }

    boolean isUnprovedUnderLoad(Port port) {
        return PortDirection.both(port).stream().map(PortDirection::ofHost).anyMatch(unprovedUnderLoad::contains);
    }

    /** Marks both ends of a pair as not proved, because no retest explained its failure. */
    void doubt(DirectedPair pair) {
        doubted.addAll(pair.ends());
    }

    void run(Consumer<Progress> progress) {
        // The ports that have passed are proved first, because they are the good partners for the rest.
        prove(end -> evidence.best(end).isPresent(), rounds.spec.parallel(), progress);
        retestAll(waiting, 1, "Retesting slow pairs", new Estimate(Progress.Stage.RETESTS, progress));
        prove(end -> evidence.hasPass(end.port().rail), 1, progress);
        investigateUndecided();
        List<PortDirection.OfHost> hosts = partners.hosts.values().stream()
                .flatMap(ports -> PortDirection.both(ports.getFirst()).stream())
                .map(PortDirection::ofHost)
                .toList();
        hosts.forEach(host -> loadWithGoodHosts(host, evidence::hasMetOwnMark));
        repeatRound();
        hosts.forEach(this::proveUnderLoad);
        // A host that was proved late is a good partner for one that came before it.
        hosts.stream()
                .filter(unprovedUnderLoad::contains)
                .toList()
                .forEach(host -> loadWithGoodHosts(host, evidence::hasMetOwnMark));
    }

    private void prove(Predicate<PortDirection> wanted, int firstWidth, Consumer<Progress> progress) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Deque<DirectedPair> pairs = new ArrayDeque<>(partners.toProve(wanted, attempt));
            retestAll(
                    pairs,
                    firstWidth,
                    "Testing ports at their full rate",
                    new Estimate(Progress.Stage.MORE_PARTNERS, progress));
        }
    }

    /** The batches grow while they pass, because a pass counts whatever else was running. */
    private void retestAll(Deque<DirectedPair> queue, int firstWidth, String step, Estimate estimate) {
        int total = queue.size();
        for (int width = firstWidth; retests < MAX_RETESTS; ) {
            List<DirectedPair> batch = takeBatch(queue, width);
            if (batch.isEmpty()) {
                break;
            }
            estimate.show(step, 1 - (double) (queue.size() + batch.size()) / total);
            List<Reading> readings = retest(batch);
            readings.forEach(reading -> follow(reading, batch.size() == 1));
            width = Math.clamp(
                    readings.stream().allMatch(Reading::isGood) ? Math.max(width, 2L * batch.size()) : batch.size() / 2,
                    1,
                    rounds.spec.parallel());
        }
    }

    /** The pairs of a batch share no host, so no wire or PCIe link lowers their ceilings. */
    private List<DirectedPair> takeBatch(Deque<DirectedPair> queue, int width) {
        List<DirectedPair> batch = new ArrayList<>();
        Deque<DirectedPair> skipped = new ArrayDeque<>();
        Set<Integer> busy = new HashSet<>();
        while (!queue.isEmpty() && batch.size() < width && skipped.size() < (long) LOOK_AHEAD * width) {
            DirectedPair pair = queue.remove();
            if (busy.contains(pair.from().host) || busy.contains(pair.to().host)) {
                skipped.push(pair);
            } else if (!isExplained(pair) && !badAlone.contains(pair)) {
                busy.addAll(List.of(pair.from().host, pair.to().host));
                batch.add(pair);
            }
        }
        skipped.forEach(queue::push);
        return batch;
    }

    /** Whether the port or its host is blamed in this direction. */
    boolean isBlamed(PortDirection end) {
        return badPorts.containsKey(end) || badHosts.containsKey(end.ofHost());
    }

    boolean isBlamed(DirectedPair pair) {
        return pair.ends().stream().anyMatch(this::isBlamed);
    }

    /** Whether a retest would show nothing new: an end is blamed or lost, or the whole rail is bad. */
    boolean isExplained(DirectedPair pair) {
        String rail = pair.from().rail;
        return isBlamed(pair)
                || !rounds.isPresent(pair)
                || (!evidence.hasPass(rail) && misses.getOrDefault(rail, 0) >= SAMPLES_OF_A_RAIL);
    }

    private List<Reading> retest(List<DirectedPair> batch) {
        retests++;
        return rounds.retest(batch);
    }

    /** Empty if a host was lost. */
    private Optional<Reading> retestAlone(DirectedPair pair) {
        return retest(List.of(pair)).stream().findFirst();
    }

    private void follow(Reading reading, boolean ranAlone) {
        DirectedPair pair = reading.pair();
        if (reading.isGood()) {
            if (suspects.contains(pair)) {
                recovered.add(pair);
                pair.ends().forEach(end -> loadWithGoodHosts(end.ofHost(), own -> evidence.hasPass(own.port().rail)));
            }
        } else if (ranAlone) {
            misses.merge(pair.from().rail, 1, Integer::sum);
            investigate(reading);
        } else if (!isExplained(pair)) {
            retestAlone(pair).ifPresent(again -> follow(again, true));
        }
    }

    /** Takes a pair that was bad alone, and blames an end or the path. */
    private void investigate(Reading bad) {
        if (bad.isInconclusive()) {
            return;
        }
        DirectedPair pair = bad.pair();
        badAlone.add(pair);
        List<PortDirection> notCleared =
                pair.ends().stream().filter(end -> !clearOrBlame(end, bad)).toList();
        if (notCleared.isEmpty()) {
            retestAlone(pair).ifPresent(again -> {
                if (again.isGood()) {
                    recovered.add(pair);
                } else {
                    badPaths.add(again.isInconclusive() ? bad : again);
                }
            });
        } else if (!isBlamed(pair) && rounds.isPresent(pair)) {
            undecided.computeIfAbsent(pair.from().rail, _ -> new ArrayList<>()).add(bad);
            doubted.addAll(notCleared);
        }
    }

    /** More ports have been proved since these pairs were first investigated. */
    private void investigateUndecided() {
        List<Reading> open = undecided.values().stream().flatMap(List::stream).toList();
        undecided.clear();
        doubted.clear();
        open.stream().filter(reading -> !isBlamed(reading.pair())).forEach(this::investigate);
        undecided.values().forEach(readings -> readings.removeIf(reading -> isBlamed(reading.pair())));
        undecided.values().removeIf(List::isEmpty);
    }

    /** Tests one end of a bad pair with other partners. Returns whether it reached that pair's pass mark with one. */
    private boolean clearOrBlame(PortDirection end, Reading bad) {
        double mark = bad.judge().passMarkGbps();
        if (badPorts.containsKey(end) || cleared.getOrDefault(end, -1.0) >= mark) {
            return !badPorts.containsKey(end);
        }
        Port badPartner = end.partnerIn(bad.pair());
        List<Port> good = partners.goodPorts(end, mark);
        List<Port> chosen = choose(end, badPartner, good, mark);
        if (chosen.isEmpty()) {
            return evidence.hasReached(end, mark);
        }
        List<Reading> against = new ArrayList<>();
        for (Port partner : chosen) {
            Optional<Reading> reading = retestAlone(end.with(partner));
            if (reading.filter(each -> each.reaches(mark)).isPresent()) {
                cleared.put(end, reading.get().gbps());
                return true;
            }
            reading.filter(each -> good.contains(partner) && !each.isInconclusive())
                    .ifPresent(against::add);
        }
        if (against.size() < Partners.NEEDED_TO_BLAME && good.contains(badPartner)) {
            against.add(bad);
        }
        if (against.size() >= Partners.NEEDED_TO_BLAME) {
            badPorts.put(end, against);
        }
        return false;
    }

    /** The port that it passed with before, the nearest and the farthest. One bad switch is rarely on all three paths. */
    private List<Port> choose(PortDirection end, Port badPartner, List<Port> good, double mark) {
        List<Port> others =
                good.stream().filter(port -> !port.equals(badPartner)).toList();
        Stream<Port> earlier = evidence.best(end).filter(best -> best.gbps() >= mark).stream()
                .map(Evidence.Best::partner)
                .filter(port -> !port.equals(badPartner) && rounds.isPresent(port) && !isBlamed(end.facing(port)));
        return Stream.concat(earlier, others.isEmpty() ? Stream.of() : Stream.of(others.getFirst(), others.getLast()))
                .distinct()
                .toList();
    }

    /** The host's ports that still have to pass at the same time. Empty if they have, or if there is only one. */
    private List<PortDirection> toLoad(PortDirection.OfHost host, Predicate<PortDirection> wanted) {
        List<PortDirection> ends = partners.portsOf(host.host()).stream()
                .map(port -> new PortDirection(port, host.sends()))
                .filter(end -> wanted.test(end) && rounds.isPresent(end.port()) && !isBlamed(end))
                .toList();
        int load = Math.min(ends.size(), rounds.spec.parallel());
        return load < 2 || evidence.passedTogether(host) >= load || loadedHosts.contains(host) ? List.of() : ends;
    }

    /** Blames a host if the same pairs pass one at a time, and are slow together with hosts that can take that load. */
    private void loadWithGoodHosts(PortDirection.OfHost host, Predicate<PortDirection> wanted) {
        List<PortDirection> ends = toLoad(host, wanted);
        List<List<DirectedPair>> loads =
                ends.isEmpty() || retests >= MAX_RETESTS ? List.of() : partners.toLoad(ends, true);
        if (!loads.isEmpty()) {
            loadedHosts.add(host);
            if (passesUnderLoad(host, loads, slow -> badHosts.put(host, slow))) {
                unprovedUnderLoad.remove(host);
            } else {
                unprovedUnderLoad.add(host);
            }
        }
    }

    /** With no good host to test against, a pass still proves a host, but a slow result cannot blame it. */
    private void proveUnderLoad(PortDirection.OfHost host) {
        loadWithGoodHosts(host, evidence::hasMetOwnMark);
        List<PortDirection> ends = toLoad(host, evidence::hasMetOwnMark);
        if (ends.isEmpty() || slowAgain.stream().anyMatch(Reading::isInconclusive)) {
            return;
        }
        List<List<DirectedPair>> loads =
                slowAgain.isEmpty() && retests < MAX_RETESTS ? partners.toLoad(ends, false) : List.of();
        if (loads.isEmpty() ? evidence.passedTogether(host) < 2 : !passesUnderLoad(host, loads, _ -> {})) {
            unprovedUnderLoad.add(host);
        }
    }

    /**
     * Runs the nearest, the middle and the farthest load, until each port has passed in one. A host also passes if too few
     * CPUs are free to drive all its ports, because that is no hardware fault.
     *
     * @param slowOnlyTogether is given the readings, if any, that were slow in every load and pass alone
     */
    private boolean passesUnderLoad(
            PortDirection.OfHost host, List<List<DirectedPair>> loads, Consumer<List<Reading>> slowOnlyTogether) {
        Set<Port> alwaysSlow = new HashSet<>(partners.portsOf(host.host()));
        List<List<Reading>> slowLoads = new ArrayList<>();
        boolean shortOfCpu = false;
        for (int i = 0; i < ATTEMPTS; i++) {
            List<Reading> readings = retest(loads.get(i * (loads.size() - 1) / (ATTEMPTS - 1)));
            List<Reading> slow =
                    readings.stream().filter(reading -> !reading.isGood()).toList();
            if (slow.stream().anyMatch(Reading::isInconclusive)) {
                shortOfCpu = true;
            } else if (!readings.isEmpty()) {
                alwaysSlow.retainAll(slow.stream()
                        .map(reading -> host.portIn(reading.pair()))
                        .toList());
                if (alwaysSlow.isEmpty()) {
                    return true;
                }
                slowLoads.add(slow);
            }
        }
        slowLoads.reversed().stream()
                .map(slow -> slow.stream()
                        .filter(reading ->
                                alwaysSlow.contains(host.portIn(reading.pair())) && passesAlone(reading.pair()))
                        .toList())
                .filter(slow -> !slow.isEmpty())
                .findFirst()
                .ifPresent(slowOnlyTogether);
        return shortOfCpu && slowLoads.isEmpty();
    }

    private boolean passesAlone(DirectedPair pair) {
        Optional<Reading> alone = badAlone.contains(pair) || isBlamed(pair) ? Optional.empty() : retestAlone(pair);
        alone.filter(reading -> !reading.isGood()).ifPresent(this::investigate);
        return alone.filter(Reading::isGood).isPresent();
    }

    /** If most pairs passed only when retested, runs them together again to see whether the load is the cause. */
    private void repeatRound() {
        Set<DirectedPair> unexplained = new HashSet<>(recovered);
        unexplained.removeIf(this::isBlamed);
        if (2L * unexplained.size() > rounds.directions) {
            Set<Port> busy = new HashSet<>();
            List<DirectedPair> batch = rounds.suspects.stream()
                    .filter(pair -> unexplained.contains(pair)
                            && !busy.contains(pair.from())
                            && !busy.contains(pair.to())
                            && busy.addAll(List.of(pair.from(), pair.to())))
                    .limit(rounds.spec.parallel())
                    .toList();
            List<Reading> slow =
                    retest(batch).stream().filter(reading -> !reading.isGood()).toList();
            if (2 * slow.size() > batch.size()) {
                slowAgain.addAll(slow);
            }
        }
    }
}
