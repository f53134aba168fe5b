package rdmabench.cli.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToDoubleFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rdmabench.agent.client.Link;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.campaign.Campaign;
import rdmabench.campaign.DirectedPair;
import rdmabench.campaign.Port;
import rdmabench.campaign.PortDirection;
import rdmabench.campaign.PortLog;
import rdmabench.campaign.Reading;
import rdmabench.campaign.Testbed;
import rdmabench.diagnosis.Ceilings;
import rdmabench.diagnosis.Expectations;
import rdmabench.diagnosis.Judge;
import rdmabench.diagnosis.SharedLimit;
import rdmabench.fabric.FabricPlan;
import rdmabench.fabric.FabricSpec;
import rdmabench.model.Bandwidth;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.Measurement;
import rdmabench.model.PortScope;
import rdmabench.model.RunDocument;
import rdmabench.model.RunEvent;
import rdmabench.model.TrafficClass;
import rdmabench.result.Throughput;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.Operation;

/** A testbed that computes its figures from planted faults and seeded noise. */
final class SimulatedFabric implements Testbed {
    private static final TestPlan PLAN =
            TestPlan.bandwidth(Operation.WRITE, 256 << 10, new TestPlan.Queues(4, 1, 2048));

    final List<List<Models.Card>> cards = new ArrayList<>();

    /** The share of its own ceiling that a port has left, by {@link #port} and then {@code out} or {@code in}. 0 drops all packets. */
    final Map<String, Double> weak = new HashMap<>();

    /** Hosts that are slow when several of their ports run. */
    final Set<String> overloaded = new HashSet<>();

    /** By host, the chance that a busy CPU halves a figure that it sends. */
    final Map<String, Double> busy = new HashMap<>();

    /** The ports whose next probe arrives corrupt. */
    final Set<String> corruptOnce = new HashSet<>();

    /** By host, the calls after which it is lost. */
    final Map<String, Integer> lifetimes = new HashMap<>();

    final Map<String, Set<String>> partners = new HashMap<>();

    /** The share that the switches leave a pair, given how many pairs run. */
    ToDoubleBiFunction<DirectedPair, Integer> switches = (_, _) -> 1;

    /** The share of an equal part that a sender gets in an incast. */
    ToDoubleFunction<DirectedPair> incast = _ -> 1;

    /** The chance that other traffic spoils one figure of a round. */
    double blips;

    /** The ports that are slow in GPU memory. */
    final Set<String> distantGpus = new HashSet<>();

    Optional<MemorySpec.Location> gpu = Optional.empty();
    int calls;
    int widest;
    private final Random random;
    private final Map<PortDirection, List<SharedLimit>> limits = new HashMap<>();
    private final Map<Port, Double> ceilings = new HashMap<>();
    private Expectations expectations = Expectations.DEFAULT;

    SimulatedFabric(int hosts, int rails, long seed) {
        IntStream.range(0, hosts).forEach(_ -> cards.add(Models.cards(rails)));
        random = new Random(seed);
    }

    static String port(int host, int rail) {
        return Models.name(host) + " mlx5_" + rail + ":1";
    }

    static int hostOf(Port port) {
        return Integer.parseInt(port.end().host().substring("gpu".length()));
    }

    RunDocument run(FabricSpec.Layout pattern) {
        return run(pattern, Integer.MAX_VALUE, Expectations.DEFAULT);
    }

    RunDocument run(FabricSpec.Layout pattern, int parallel, Expectations expectations) {
        this.expectations = expectations;
        return Campaign.execute(
                this,
                new FabricPlan(
                        this,
                        new FabricSpec(pattern, parallel, PortScope.ALL, TrafficClass.DEFAULT, expectations, gpu)),
                RunDocument.builder("simulation", List.of("fabric")),
                _ -> {});
    }

    @Override
    public List<Site> reach() {
        return IntStream.range(0, cards.size())
                .mapToObj(host -> {
                    String name = Models.name(host);
                    Inventory inventory = Models.inventory(name, cards.get(host));
                    return loss(name).isPresent()
                            ? new Site(name, Optional.empty(), List.of())
                            : new Site(name, Optional.of(inventory), LinkEnd.all(name, inventory));
                })
                .toList();
    }

    private static Link link(DirectedPair pair) {
        return new Link(
                new Link.End(null, pair.from().end(), Optional.empty()),
                new Link.End(null, pair.to().end(), Optional.empty()),
                TrafficClass.DEFAULT,
                false);
    }

    @Override
    public void watch(List<Port> ports) {
        ports.forEach(port -> partners.put(port.toString(), new HashSet<>()));
    }

    @Override
    public List<Reading> write(List<DirectedPair> pairs, Load load, MemorySpec.Location memory) {
        calls++;
        widest = Math.max(widest, pairs.size());
        Map<String, Long> hostLoads = load == Load.INCAST
                ? Map.of()
                : pairs.stream()
                        .flatMap(SimulatedFabric::hosts)
                        .collect(Collectors.groupingBy(host -> host, Collectors.counting()));
        Map<Port, Long> senders =
                pairs.stream().collect(Collectors.groupingBy(DirectedPair::to, Collectors.counting()));
        Map<Object, Long> users = load == Load.INCAST
                ? Map.of()
                : pairs.stream()
                        .flatMap(this::limits)
                        .collect(Collectors.groupingBy(SharedLimit::key, Collectors.counting()));
        List<Reading> readings = new ArrayList<>();
        for (DirectedPair pair : pairs) {
            if (hosts(pair).anyMatch(host -> loss(host).isPresent())) {
                continue;
            }
            meet(pair);
            double ceiling = ceiling(pair.from(), pair.to());
            double allowed = limits(pair)
                            .mapToDouble(limit -> limit.gbps() / users.getOrDefault(limit.key(), 1L))
                            .reduce(ceiling, Math::min)
                    / ceiling;
            double share = DoubleStream.of(
                            allowed,
                            left(pair.from(), " out", hostLoads) / ceiling,
                            left(pair.to(), " in", hostLoads) / ceiling,
                            switches.applyAsDouble(pair, pairs.size()))
                    .min()
                    .orElseThrow();
            if (memory instanceof MemorySpec.GpuMemory
                    && (distantGpus.contains(pair.from().toString())
                            || distantGpus.contains(pair.to().toString()))) {
                share /= 2;
            }
            if (load == Load.INCAST) {
                share *= incast.applyAsDouble(pair) / senders.get(pair.to());
            } else if (load == Load.TOGETHER && random.nextDouble() < blips) {
                share /= 2;
            }
            boolean starved =
                    random.nextDouble() < busy.getOrDefault(pair.from().end().host(), 0.0);
            readings.add(
                    reading(pair, share * (starved ? 0.5 : 1) * (0.94 + 0.05 * random.nextDouble()), allowed, starved));
        }
        return readings;
    }

    private void meet(DirectedPair pair) {
        assertThat(pair.from().end().adapter().pci().orElseThrow().address())
                .as("one rail")
                .isEqualTo(pair.to().end().adapter().pci().orElseThrow().address());
        Set<String> met = partners.get(pair.from().toString());
        if (met.size() < 2) {
            met.add(pair.to().toString());
        }
    }

    private Stream<SharedLimit> limits(DirectedPair pair) {
        return pair.ends().stream().flatMap(end -> limits.computeIfAbsent(end, SimulatedFabric::limitsAt).stream());
    }

    private static List<SharedLimit> limitsAt(PortDirection end) {
        List<SharedLimit> outThenIn =
                Ceilings.sharedLimits(end.port().end(), end.port().end());
        int half = outThenIn.size() / 2;
        return end.sends() ? outThenIn.subList(0, half) : outThenIn.subList(half, 2 * half);
    }

    /** The Gb/s that a port can carry in one direction, given how many ports of each host run. */
    private double left(Port port, String direction, Map<String, Long> hostLoads) {
        String host = port.end().host();
        double loaded = overloaded.contains(host) && hostLoads.getOrDefault(host, 0L) > 1 ? 0.6 : 1;
        return ceilings.computeIfAbsent(port, _ -> ceiling(port, port))
                * Math.min(loaded, weak.getOrDefault(port + direction, 1.0));
    }

    private static double ceiling(Port a, Port b) {
        return Ceilings.of(a.end(), b.end()).orElseThrow().gbps();
    }

    private static Stream<String> hosts(DirectedPair pair) {
        return Stream.of(pair.from().end().host(), pair.to().end().host());
    }

    /** {@code share} and {@code allowed} are fractions of the pair's ceiling: what it carried, and what shared links left it. */
    private Reading reading(DirectedPair pair, double share, double allowed, boolean starved) {
        Link link = link(pair);
        Judge judge = new Judge(
                link.a().info(),
                link.b().info(),
                new Expectations(
                        expectations.minPercent() * allowed, expectations.gbps(), expectations.maxLatencyUs()));
        if (corruptOnce.remove(pair.from().toString())) {
            Finding corrupt = Fault.CORRUPT_DATA.on(pair.to().end(), "corrupt data", "offset 0", "check the adapters");
            return new Reading(pair, link, judge, Optional.empty(), Optional.of(corrupt), false);
        }
        if (share == 0) {
            return new Reading(
                    pair,
                    link,
                    judge,
                    Optional.empty(),
                    Optional.of(Fault.PACKETS_DROPPED.on(
                            pair.from().end(), "RDMA packets are dropped", "status 12", "check the path")),
                    false);
        }
        long messages = (long) (share * judge.ceiling().orElseThrow().gbps() * 250e6 / Byte.SIZE / PLAN.sizeBytes());
        Measurement measurement = PLAN.measurement(
                Flow.A_TO_B, Bandwidth.of(new Throughput(PLAN.sizeBytes(), messages, 250_000_000, 0, 0)));
        return new Reading(pair, link, judge, Optional.of(measurement), Optional.empty(), starved);
    }

    @Override
    public Optional<String> loss(String host) {
        return calls >= lifetimes.getOrDefault(host, Integer.MAX_VALUE)
                ? Optional.of(host + " is gone")
                : Optional.empty();
    }

    @Override
    public Map<Port, PortLog> readPorts(Collection<Port> ports, Consumer<RunEvent> events) {
        return Map.of();
    }

    /**
     * Plants faults of every kind, each on a host of its own.
     *
     * @return the failures that must be found, as {@link #failures} writes them
     */
    Set<String> plant(int count) {
        List<Integer> hosts =
                new ArrayList<>(IntStream.range(0, cards.size()).boxed().toList());
        Collections.shuffle(hosts, random);
        return hosts.stream().limit(count).map(this::plantOn).collect(Collectors.toSet());
    }

    private String plantOn(int host) {
        int rails = cards.get(host).size();
        int rail = random.nextInt(rails);
        String port = port(host, rail);
        double share = 0.05 + 0.8 * random.nextDouble();
        int directions = random.nextInt(3);
        List<String> sides =
                List.of(List.of(" out"), List.of(" in"), List.of(" out", " in")).get(directions);
        String when = " "
                + List.of("when sending", "when receiving", "in both directions")
                        .get(directions);
        switch (random.nextInt(rails > 1 ? 8 : 6)) {
            case 0 -> {
                sides.forEach(side -> weak.put(port + side, 0.0));
                return "packets-dropped " + port + when;
            }
            case 1 -> {
                cards.get(host).get(rail).speedCode = 64;
                return "rate-below-peer " + port;
            }
            case 2 -> {
                lifetimes.put(Models.name(host), random.nextInt(4));
                return "host-lost " + Models.name(host);
            }
            case 6 -> {
                overloaded.add(Models.name(host));
                return "slow-host " + Models.name(host) + " in both directions";
            }
            case 7 -> {
                IntStream.range(0, rails)
                        .forEach(each -> sides.forEach(side -> weak.put(port(host, each) + side, share)));
                return "slow-host " + Models.name(host) + when;
            }
            default -> {
                sides.forEach(side -> weak.put(port + side, share));
                return "slow-port " + port + when;
            }
        }
    }

    /** Each as its code, its place, and its direction if it has one. */
    static Set<String> failures(RunDocument run) {
        Pattern direction = Pattern.compile(" (when sending|when receiving|in both directions)");
        return run.findings().stream()
                .filter(Finding::fails)
                .map(finding -> finding.code() + " " + finding.place()
                        + direction
                                .matcher(finding.summary())
                                .results()
                                .map(MatchResult::group)
                                .findFirst()
                                .orElse(""))
                .collect(Collectors.toSet());
    }
}
