package rdmabench.fabric;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds what made ways slow, or made them fail. Only a retest with the fabric otherwise idle can blame anything, and a
 * port is blamed only if it is also bad with partners that are known to be good.
 */
final class FaultLocator {
    /** Several minutes' worth. A fabric with more faults has plenty to mend first. */
    static final int MAX_RETESTS = 2000;

    /** So many slow ways, on a rail where nothing has passed, stand for the whole rail. */
    private static final int SAMPLES_OF_A_RAIL = 8;

    private static final int HOST_TRIES = 3;
    private static final int LOOK_AHEAD = 64;

    /** Each with its bad readings beside good partners. */
    final Map<PortDirection, List<Reading>> badHalves = new LinkedHashMap<>();

    /** Hosts with ports that pass alone and not together, each with the slow readings of its last try. */
    final Map<PortDirection.OfHost, List<Reading>> badHosts = new LinkedHashMap<>();

    /** Bad alone, though both ends are good with others. */
    final List<Reading> badPaths = new ArrayList<>();

    /** Bad alone, with no good partner to try an end with. By rail. */
    final Map<String, List<Reading>> undecided = new LinkedHashMap<>();

    /** Bad in their round, and good when retested. */
    final List<DirectedPair> recovered = new ArrayList<>();

    /** Those that were still bad when a round was run again, if most of the fabric had recovered alone. */
    final List<Reading> slowAgain = new ArrayList<>();

    /** The ends of ways whose failure no retest placed. */
    final Set<Port> doubted = new HashSet<>();

    /** The ways that await a retest. */
    final Deque<DirectedPair> waiting;

    private final Rounds rounds;
    private final Evidence evidence;
    private final Map<String, List<Port>> rails;
    private final Map<Integer, List<Port>> hosts;
    private final Set<PortDirection> cleared = new HashSet<>();
    private final Set<PortDirection.OfHost> triedHosts = new HashSet<>();
    private int retests;

    FaultLocator(Rounds rounds, Map<String, List<Port>> rails) {
        this.rounds = rounds;
        this.evidence = rounds.evidence;
        this.rails = rails;
        this.hosts = rails.values().stream()
                .flatMap(List::stream)
                .collect(Collectors.groupingBy(port -> port.host, TreeMap::new, Collectors.toList()));
        this.waiting = new ArrayDeque<>(rounds.suspects);
    }

    void run(Consumer<String> progress) {
        Estimate estimate = new Estimate(progress);
        // While retests pass, ever more run at once: a pass counts whatever else ran.
        for (int width = 1; retests < MAX_RETESTS; ) {
            List<DirectedPair> batch = take(width);
            if (batch.isEmpty()) {
                break;
            }
            estimate.show(
                    "Retesting slow pairs", 1 - (double) (waiting.size() + batch.size()) / rounds.suspects.size());
            List<Reading> readings = retest(batch);
            readings.forEach(reading -> follow(reading, batch.size() == 1));
            width = Math.clamp(
                    readings.stream().allMatch(Reading::isGood) ? 2L * batch.size() : width / 2,
                    1,
                    rounds.spec.parallel());
        }
        List<Reading> open = undecided.values().stream().flatMap(List::stream).toList();
        undecided.clear();
        open.stream().filter(reading -> !isBlamed(reading.way())).forEach(this::investigate);
        // A host or a port may have met only bad partners, and be bad itself.
        hosts.values().stream()
                .flatMap(ports -> PortDirection.both(ports.getFirst()).stream())
                .filter(_ -> retests < MAX_RETESTS)
                .forEachOrdered(half -> tryHost(half.ofHost()));
        hosts.values().stream()
                .flatMap(List::stream)
                .flatMap(port -> PortDirection.both(port).stream())
                .filter(half -> evidence.best(half).isEmpty() && retests < MAX_RETESTS)
                .forEachOrdered(half -> examine(half, half.port(), evidence.markGbps(half)));
        repeatUnderLoad();
    }

    /** Ways that share no host. */
    private List<DirectedPair> take(int width) {
        List<DirectedPair> batch = new ArrayList<>();
        Deque<DirectedPair> passedOver = new ArrayDeque<>();
        Set<Integer> busy = new HashSet<>();
        while (!waiting.isEmpty() && batch.size() < width && passedOver.size() < LOOK_AHEAD * width) {
            DirectedPair way = waiting.remove();
            if (busy.contains(way.from().host) || busy.contains(way.to().host)) {
                passedOver.push(way);
            } else if (!isExplained(way)) {
                busy.addAll(List.of(way.from().host, way.to().host));
                batch.add(way);
            }
        }
        passedOver.forEach(waiting::push);
        return batch;
    }

    boolean isBlamed(DirectedPair way) {
        return way.halves().stream()
                .anyMatch(half -> badHalves.containsKey(half) || badHosts.containsKey(half.ofHost()));
    }

    boolean isExplained(DirectedPair way) {
        String rail = way.from().rail;
        return isBlamed(way)
                || !rounds.isPresent(way)
                || (!evidence.hasPass(rail)
                        && undecided.getOrDefault(rail, List.of()).size() >= SAMPLES_OF_A_RAIL);
    }

    private List<Reading> retest(List<DirectedPair> batch) {
        retests++;
        return rounds.retest(batch);
    }

    private Optional<Reading> alone(DirectedPair way) {
        return retest(List.of(way)).stream().findFirst();
    }

    private void follow(Reading reading, boolean wasAlone) {
        DirectedPair way = reading.way();
        if (reading.isGood()) {
            recovered.add(way);
            way.halves().forEach(half -> tryHost(half.ofHost()));
        } else if (wasAlone) {
            investigate(reading);
        } else if (!isExplained(way)) {
            alone(way).ifPresent(again -> follow(again, true));
        }
    }

    /** Takes a way that was bad alone. */
    private void investigate(Reading bad) {
        DirectedPair way = bad.way();
        double mark = bad.judge().passMarkGbps();
        boolean senderGood = examine(new PortDirection(way.from(), true), way.to(), mark);
        boolean receiverGood = examine(new PortDirection(way.to(), false), way.from(), mark);
        if (senderGood && receiverGood) {
            alone(way).ifPresent(again -> {
                if (again.isGood()) {
                    recovered.add(way);
                } else {
                    badPaths.add(again);
                }
            });
        } else if (!isBlamed(way) && rounds.isPresent(way)) {
            undecided.computeIfAbsent(way.from().rail, _ -> new ArrayList<>()).add(bad);
        }
    }

    /** Tries one end with known good partners, other than the one that it was bad with. Returns whether it is good. */
    private boolean examine(PortDirection half, Port other, double mark) {
        if (cleared.contains(half) || badHalves.containsKey(half)) {
            return cleared.contains(half);
        }
        List<Port> partners = goodPartners(half, other, mark);
        if (partners.isEmpty()) {
            return evidence.hasReached(half, mark);
        }
        List<Reading> bad = new ArrayList<>();
        for (Port partner : partners) {
            Optional<Reading> reading = alone(half.with(partner));
            if (reading.filter(Reading::isGood).isPresent()) {
                return cleared.add(half);
            }
            reading.ifPresent(bad::add);
        }
        if (bad.size() == partners.size()) {
            badHalves.put(half, bad);
        }
        return false;
    }

    /** One that it has passed with, the nearest and the farthest, so that one bad switch does not lie on every way. */
    private List<Port> goodPartners(PortDirection half, Port other, double mark) {
        if (!evidence.hasPass(other.rail)) {
            return List.of();
        }
        List<Port> good = requireNonNull(rails.get(other.rail)).stream()
                .filter(port -> !port.equals(half.port())
                        && !port.equals(other)
                        && rounds.isPresent(port)
                        && isGood(half.facing(port), mark))
                .sorted(Comparator.comparingInt(port -> Math.abs(port.host - half.port().host)))
                .toList();
        if (good.isEmpty()) {
            return good;
        }
        List<Port> chosen = Stream.concat(
                        evidence.best(half).map(Evidence.Best::partner).filter(good::contains).stream(),
                        Stream.of(good.getFirst(), good.getLast()))
                .distinct()
                .toList();
        return chosen.size() > 1 ? chosen : List.of(good.getFirst(), good.getFirst());
    }

    private boolean isGood(PortDirection half, double mark) {
        return evidence.hasReached(half, mark) && !badHalves.containsKey(half);
    }

    /** Loads all the ports of a host that has never passed so, against hosts that have. */
    private void tryHost(PortDirection.OfHost side) {
        List<Port> ports = requireNonNull(hosts.get(side.host()));
        int load = Math.min(ports.size(), rounds.spec.parallel());
        if (load < 2 || evidence.passedTogether(side) >= load || !triedHosts.add(side)) {
            return;
        }
        List<Integer> partners = hosts.keySet().stream()
                .filter(host -> host != side.host()
                        && rounds.isPresent(requireNonNull(hosts.get(host)).getFirst())
                        && evidence.passedTogether(new PortDirection.OfHost(host, !side.sends())) >= load)
                .sorted(Comparator.comparingInt(host -> Math.abs(host - side.host())))
                .toList();
        Set<Port> alwaysSlow = new HashSet<>(ports);
        List<Reading> slow = List.of();
        Function<Reading, Port> own =
                reading -> side.sends() ? reading.way().from() : reading.way().to();
        for (int i = 0; i < HOST_TRIES && !partners.isEmpty() && !alwaysSlow.isEmpty(); i++) {
            List<DirectedPair> ways = together(side, partners.get(i * (partners.size() - 1) / (HOST_TRIES - 1)));
            slow = ways.size() < 2
                    ? List.of()
                    : retest(ways).stream()
                            .filter(reading -> !reading.isGood() && alwaysSlow.contains(own.apply(reading)))
                            .toList();
            alwaysSlow.retainAll(slow.stream().map(own).toList());
        }
        List<Reading> onlyTogether = slow.stream()
                .filter(reading -> examine(
                        new PortDirection(own.apply(reading), side.sends()),
                        own.apply(reading),
                        reading.judge().passMarkGbps()))
                .toList();
        if (!onlyTogether.isEmpty()) {
            badHosts.put(side, onlyTogether);
        }
    }

    private List<DirectedPair> together(PortDirection.OfHost side, int partner) {
        List<DirectedPair> ways = new ArrayList<>();
        for (Port port : requireNonNull(hosts.get(side.host()))) {
            PortDirection half = new PortDirection(port, side.sends());
            requireNonNull(hosts.get(partner)).stream()
                    .filter(other -> other.rail.equals(port.rail)
                            && !badHalves.containsKey(half)
                            && isGood(half.facing(other), 0))
                    .forEach(other -> ways.add(half.with(other)));
        }
        return ways.stream().limit(rounds.spec.parallel()).toList();
    }

    private void repeatUnderLoad() {
        List<DirectedPair> unexplained =
                recovered.stream().filter(way -> !isBlamed(way)).toList();
        if (2L * unexplained.size() > rounds.ways) {
            Set<DirectedPair> wanted = new HashSet<>(unexplained);
            Set<Port> busy = new HashSet<>();
            List<DirectedPair> batch = rounds.suspects.stream()
                    .filter(way -> wanted.contains(way)
                            && !busy.contains(way.from())
                            && !busy.contains(way.to())
                            && busy.addAll(List.of(way.from(), way.to())))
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
