package rdmabench.fabric;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rdmabench.campaign.DirectedPair;
import rdmabench.campaign.Port;
import rdmabench.campaign.PortDirection;
import rdmabench.model.Fault;
import rdmabench.model.Finding;

/** Chooses the partners for the fault locator's retests. */
final class Partners {
    /** It takes two partners to tell a bad port from a bad path. */
    static final int NEEDED_TO_BLAME = 2;

    /** The ports of each host, by the host's place in the user's list. */
    final Map<Integer, List<Port>> hosts;

    private final Rounds rounds;
    private final Evidence evidence;
    private final Predicate<PortDirection> isBlamed;

    private final Set<String> failedHosts = new HashSet<>();

    /** {@code findings} are those of the hosts' inventories. */
    Partners(Rounds rounds, Collection<Finding> findings, Predicate<PortDirection> isBlamed) {
        this.rounds = rounds;
        this.evidence = rounds.evidence;
        this.isBlamed = isBlamed;
        this.hosts = rounds.rails.values().stream()
                .flatMap(List::stream)
                .collect(Collectors.groupingBy(port -> port.host, TreeMap::new, Collectors.toList()));
        boolean lowRatesAccepted = rounds.spec.expectations().gbps().isPresent();
        for (Finding finding : findings) {
            if (finding.fails() && !(lowRatesAccepted && Fault.isTrainedLow(finding))) {

                failedHosts.add(finding.host());
            }
        }
    }

    List<Port> portsOf(int host) {
        return requireNonNull(hosts.get(host));
    }

    /**
     * The proved ports that have carried this rate, the nearest first. A host with any known fault is never used. A host
     * with an unproved port may still turn out to have one, so it is used only if there are too few others.
     */
    List<Port> goodPorts(PortDirection end, double gbps) {
        List<Port> good = requireNonNull(rounds.rails.get(end.port().rail)).stream()
                .filter(port -> !port.equals(end.port())
                        && evidence.hasReached(end.facing(port), gbps)
                        && isProved(port)
                        && !hasFault(port.host))
                .sorted(Comparator.comparingInt(port -> Math.abs(port.host - end.port().host)))
                .toList();
        List<Port> onProvedHosts = good.stream()
                .filter(port -> portsOf(port.host).stream().allMatch(this::isProved))
                .toList();
        return onProvedHosts.size() >= NEEDED_TO_BLAME ? onProvedHosts : good;
    }

    private boolean isProved(Port port) {
        return rounds.isPresent(port) && PortDirection.both(port).stream().allMatch(evidence::hasMetOwnMark);
    }

    private boolean hasFault(int host) {
        return failedHosts.contains(portsOf(host).getFirst().end().host())
                || portsOf(host).stream()
                        .flatMap(port -> PortDirection.both(port).stream())
                        .anyMatch(isBlamed);
    }

    /**
     * A pair for each of the wanted port directions that has not met its own pass mark. The partner must be fast enough,
     * but need not be proved itself, so two unproved ports can prove each other. A later attempt takes another partner.
     */
    Set<DirectedPair> toProve(Predicate<PortDirection> wanted, int attempt) {
        Set<DirectedPair> pairs = new LinkedHashSet<>();
        for (List<Port> ports : rounds.rails.values()) {
            List<Port> rail = rounds.marks.fastestFirst(ports);
            for (boolean sends : List.of(true, false)) {
                List<PortDirection> facing = rail.stream()
                        .map(port -> new PortDirection(port, !sends))
                        .toList();
                for (int i = 0; i < rail.size(); i++) {
                    PortDirection end = new PortDirection(rail.get(i), sends);
                    if (!evidence.hasMetOwnMark(end) && wanted.test(end) && isUsable(end)) {
                        // A sender looks forward and a receiver back, so that neighbours choose the same pair.
                        around(facing, i, sends ? 1 : -1)
                                .filter(other -> rounds.marks.canProve(other.port(), end.port()))
                                .filter(other -> wanted.test(other) && isUsable(other))
                                .skip(attempt)
                                .findFirst()
                                .ifPresent(other -> pairs.add(end.with(other.port())));
                    }
                }
            }
        }
        return pairs;
    }

    private static <T> Stream<T> around(List<T> ring, int start, int step) {
        return IntStream.range(1, ring.size()).mapToObj(i -> ring.get(Math.floorMod(start + i * step, ring.size())));
    }

    private boolean isUsable(PortDirection end) {
        return rounds.isPresent(end.port()) && !isBlamed.test(end);
    }

    /**
     * For each host that can load two or more of these ports at once, the pairs that do so. Only the hosts that load the
     * most ports are kept, the nearest first.
     *
     * @param goodOnly whether a host must have no known fault, and must have passed under such a load itself
     */
    List<List<DirectedPair>> toLoad(List<PortDirection> ends, boolean goodOnly) {
        PortDirection.OfHost own = ends.getFirst().ofHost();
        Map<Integer, List<DirectedPair>> byHost =
                new TreeMap<>(Comparator.<Integer>comparingInt(host -> Math.abs(host - own.host()))
                        .thenComparing(Comparator.naturalOrder()));
        for (int host : goodOnly ? evidence.hostsThatPassedTogether() : hosts.keySet()) {
            List<DirectedPair> pairs =
                    host == own.host() || (goodOnly && hasFault(host)) ? List.of() : pairs(ends, host, goodOnly);
            int passed = evidence.passedTogether(new PortDirection.OfHost(host, !own.sends()));
            if (pairs.size() > 1 && (!goodOnly || passed >= pairs.size())) {
                byHost.put(host, pairs);
            }
        }

        int most = byHost.values().stream().mapToInt(List::size).max().orElse(0);
        return byHost.values().stream().filter(pairs -> pairs.size() == most).toList();
    }

    private List<DirectedPair> pairs(List<PortDirection> ends, int host, boolean goodOnly) {
        return ends.stream()
                .flatMap(end -> portsOf(host).stream()
                        .filter(port -> port.rail.equals(end.port().rail) && rounds.marks.canLoad(port, end.port()))
                        .filter(port -> goodOnly
                                ? isProved(port)
                                : isUsable(end.facing(port)) && evidence.hasMetOwnMark(end.facing(port)))
                        .map(end::with))
                .limit(rounds.spec.parallel())
                .toList();
    }
}
