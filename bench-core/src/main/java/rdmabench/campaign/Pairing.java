package rdmabench.campaign;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.agent.client.Matchmaker;
import rdmabench.diagnosis.CoverageFindings;
import rdmabench.diagnosis.FailureDiagnosis;
import rdmabench.diagnosis.Networks;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.os.Deadline;

/**
 * Finds which ports of two hosts reach each other, or which ports of one host do.
 *
 * <p>Each port is first probed with its likeliest partner, and all those probes run at once. Ports that got no answer try each other
 * next, which finds crossed cables. A port with no partner left shares one that works. What still has no partner either fails or is
 * reported as not tested: see {@link Networks}.
 */
final class Pairing {
    /** In a loopback test, a port fails for reaching none of its siblings only if this many of them reach each other. */
    private static final int SIBLINGS_ON_A_SWITCH = 3;

    /**
     * Two ports to test.
     *
     * @param failure that of a probe
     * @param answered whether any packet got through, which shows that the two ports are connected
     * @param sharesPort whether one of its ports is also in another match, so that the two cannot be loaded at once
     */
    record Match(TestedLink link, Optional<Finding> failure, boolean answered, boolean sharesPort) {
        Match failing(Finding finding) {
            return new Match(link, Optional.of(finding), answered, sharesPort);
        }
    }

    /**
     * The working ports that one end offers.
     *
     * @param allNeedPartners false if only the other end's ports were named, and these just serve as their partners
     */
    record Side(List<Port> ports, boolean allNeedPartners) {}

    final List<Match> matches = new ArrayList<>();
    final List<Finding> findings = new ArrayList<>();

    private final Agents agents;
    private final Side near;
    private final Side far;
    private final boolean loopback;
    private final Networks networks;
    private final PortSelection selection;

    /** The likeliest first. */
    private final List<DirectedPair> candidates;

    private final Map<DirectedPair, Match> unanswered = new LinkedHashMap<>();
    private final List<Port> matched = new ArrayList<>();

    Pairing(Agents agents, PortSelection selection, TwoHostPlan.Request request) {
        this.agents = agents;
        this.near = selection.near;
        this.far = selection.far;
        this.loopback = request.loopback();
        this.selection = selection;
        List<DirectedPair> possible = near.ports().stream()
                .flatMap(from -> far.ports().stream().map(to -> new DirectedPair(from, to)))
                .filter(this::canBeCabled)
                .toList();
        Map<DirectedPair, Integer> merits = possible.stream()
                .collect(Collectors.toMap(
                        pair -> pair,
                        pair -> Matchmaker.merit(pair.from().end(), pair.to().end(), request.traffic())));
        List<Port> twinned = possible.stream()
                .filter(Pairing::isTwins)
                .flatMap(pair -> namedPortIn(pair).stream())
                .toList();
        this.candidates = possible.stream()
                .filter(pair -> isTwins(pair)
                        || namedPortIn(pair).filter(twinned::contains).isEmpty())
                .sorted(Comparator.comparingInt(pair -> -requireNonNull(merits.get(pair))))
                .toList();
        Stream<Port> reachable =
                loopback ? near.ports().stream() : possible.stream().flatMap(Pairing::ports);
        this.networks = new Networks(reachable.distinct().map(Port::end).toList());
    }

    private boolean canBeCabled(DirectedPair pair) {
        LinkEnd a = pair.from().end();
        LinkEnd b = pair.to().end();
        return a.port().linkLayer() == b.port().linkLayer()
                && a.adapter().iwarp() == b.adapter().iwarp()
                && !a.isSamePortAs(b)
                && (loopback || !a.mayShareCableWith(b));
    }

    /**
     * A port that the user named at one end only is tested only with its twin (same name and board), so that a bad twin
     * is not skipped.
     */
    private Optional<Port> namedPortIn(DirectedPair pair) {
        return near.allNeedPartners() == far.allNeedPartners()
                ? Optional.empty()
                : Optional.of(near.allNeedPartners() ? pair.from() : pair.to());
    }

    private static boolean isTwins(DirectedPair pair) {
        return pair.from().end().isTwinOf(pair.to().end());
    }

    private static Stream<Port> ports(DirectedPair pair) {
        return Stream.of(pair.from(), pair.to());
    }

    private static boolean holds(Collection<Port> ports, Port port) {
        return ports.stream().anyMatch(other -> other.end().isSamePortAs(port.end()));
    }

    boolean hasCandidates() {
        return !candidates.isEmpty();
    }

    /** Ports that get no answer keep trying other partners until {@code patience} is used up. */
    void run(Duration patience) {
        Deadline deadline = Deadline.after(patience);
        for (int round = 0; round < 2 || !deadline.hasPassed(); round++) {
            List<DirectedPair> pairs = disjoint(candidates.stream()
                    .filter(pair ->
                            !unanswered.containsKey(pair) && !(loopback && unanswered.containsKey(pair.reversed()))));
            if (pairs.isEmpty()) {
                break;
            }
            probe(pairs, false).forEach(this::keepIfAnswered);
        }
        warnOfCrossedRails();
        List<Match> working =
                matches.stream().filter(match -> match.failure().isEmpty()).toList();
        settleUnansweredPairs(working);
        settleRemainingPorts(working);
        // A probe that got no answer has raised the counters of the working port that it was tried with.
        if (!unanswered.isEmpty()) {
            agents.watch(working.stream()
                    .flatMap(match -> ports(match.link().pair()))
                    .distinct()
                    .toList());
        }
        matches.sort(Comparator.comparingInt(
                match -> near.ports().indexOf(match.link().pair().from())));
    }

    /** As many of the pairs as can run at once, among the ports that have no match yet. */
    private List<DirectedPair> disjoint(Stream<DirectedPair> pairs) {
        List<Port> busy = new ArrayList<>(matched);
        List<DirectedPair> chosen = new ArrayList<>();
        for (DirectedPair pair : pairs.toList()) {
            if (ports(pair).noneMatch(port -> holds(busy, port))) {
                chosen.add(pair);
                busy.addAll(ports(pair).toList());
            }
        }
        return chosen;
    }

    private List<Match> probe(List<DirectedPair> pairs, boolean sharesPort) {
        agents.watch(pairs.stream().flatMap(Pairing::ports).distinct().toList());
        agents.requireAll();
        List<Match> results = agents.each(pairs, pair -> {
            TestedLink link = agents.tested(pair);
            Optional<Finding> failure = Probes.oneWay(link);

            boolean answered = failure.filter(FailureDiagnosis::showsNoPath).isEmpty();
            return Optional.of(new Match(link, failure.or(() -> Probes.oneWay(link.reversed())), answered, sharesPort));
        });
        agents.requireAll();
        results.stream()
                .filter(match -> !match.answered())
                .forEach(match -> unanswered.put(match.link().pair(), match));
        return results;
    }

    private void keepIfAnswered(Match match) {
        if (match.answered()) {
            keep(match);
            ports(match.link().pair()).forEach(port -> networks.noteWorking(port.end()));
        }
    }

    private void keep(Match match) {
        matches.add(match);
        matched.addAll(ports(match.link().pair()).toList());
    }

    private void warnOfCrossedRails() {
        for (DirectedPair pair : unanswered.keySet()) {
            if (isTwins(pair) && ports(pair).allMatch(port -> holds(matched, port))) {
                findings.add(
                        CoverageFindings.crossed(pair.from().end(), pair.to().end()));
            }
        }
    }

    /** Pairs in which neither port has found another partner. */
    private void settleUnansweredPairs(List<Match> working) {
        for (DirectedPair pair : disjoint(List.copyOf(unanswered.keySet()).stream())) {
            Match match = requireNonNull(unanswered.get(pair));
            boolean mustPass = ports(pair).anyMatch(port -> networks.mustPass(port.end()) || selection.isWanted(port));
            // Two ports of one host may well be on two networks, unless the user chose them or they share an IP subnet.
            boolean promised = !loopback
                    || ports(pair).allMatch(selection::isNamed)
                    || Matchmaker.shareEthernetSubnet(
                            pair.from().end(), pair.to().end());
            if (mustPass && promised) {
                keep(match.failing(placed(match.failure().orElseThrow(), pair, working)));
            } else if (!loopback) {
                matched.addAll(ports(pair).toList());
                ports(pair)
                        .forEach(port -> findings.add(CoverageFindings.networkWithoutRdma(
                                port.end(), match.failure().orElseThrow().summary())));
            }
        }
    }

    /** Tries each end with a working port of the other host. If only one of them fails again, the finding names it. */
    private Finding placed(Finding failure, DirectedPair pair, List<Match> working) {
        Optional<DirectedPair> good = working.stream()
                .map(match -> match.link().pair())
                .filter(other -> !loopback
                        && Networks.areOne(other.from().end(), pair.from().end()))
                .findFirst();
        if (good.isEmpty() || !Fault.isAny(failure, Fault.PACKETS_DROPPED, Fault.CONNECTION_FAILED)) {
            return failure;
        }
        List<Match> tries = probe(
                List.of(
                        new DirectedPair(pair.from(), good.get().to()),
                        new DirectedPair(good.get().from(), pair.to())),
                true);
        return tries.getFirst().answered() && !tries.getLast().answered()
                ? failure.at(pair.to().end())
                : failure;
    }

    private void settleRemainingPorts(List<Match> working) {
        List<Port> partners =
                working.stream().flatMap(match -> ports(match.link().pair())).toList();
        Map<Port, DirectedPair> shared = new LinkedHashMap<>();
        List<Port> remaining = Stream.of(near, far)
                .filter(Side::allNeedPartners)
                .flatMap(side -> side.ports().stream())
                .distinct()
                .filter(port -> !holds(matched, port))
                .toList();
        for (Port port : remaining) {
            candidates.stream()
                    .filter(pair ->
                            ports(pair).anyMatch(port::equals) && ports(pair).anyMatch(partners::contains))
                    .findFirst()
                    .ifPresent(pair -> shared.put(port, pair));
        }
        probe(
                        shared.values().stream()
                                .filter(pair -> !unanswered.containsKey(pair))
                                .toList(),
                        true)
                .forEach(this::keepIfAnswered);
        for (Port port : remaining) {
            if (!holds(matched, port)) {
                settle(port, Optional.ofNullable(shared.get(port)).map(unanswered::get), partners);
            }
        }
    }

    private void settle(Port port, Optional<Match> lastTry, List<Port> partners) {
        LinkEnd end = port.end();
        long siblings = partners.stream()
                .distinct()
                .filter(other -> Networks.areOne(other.end(), end))
                .count();
        boolean named = selection.isWanted(port);
        boolean fails = loopback
                ? siblings >= SIBLINGS_ON_A_SWITCH
                : named || (networks.works(end) && selection.deadTwinOf(port).isEmpty());
        if (fails && lastTry.isPresent()) {
            keep(lastTry.get().failing(lastTry.get().failure().orElseThrow().at(end)));
        } else if (loopback
                && (named || (networks.mustPass(end) && !networks.works(end)))
                && near.ports().contains(port)
                && far.ports().contains(port)) {
            keep(probe(List.of(new DirectedPair(port, port)), false).getFirst());
            if (candidates.stream().flatMap(Pairing::ports).anyMatch(port::equals)) {
                findings.add(CoverageFindings.onlyAgainstItself(end));
            }
        } else {
            findings.add(CoverageFindings.noPartner(end, lastTry.flatMap(Match::failure), named && !loopback));
        }
    }
}
