package rdmabench.cli.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static rdmabench.cli.fabric.SimulatedFabric.hostOf;
import static rdmabench.cli.fabric.SimulatedFabric.port;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import rdmabench.fabric.FabricSpec.Layout;
import rdmabench.model.Check;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;

/** Random faults that overlap and hide each other. The cause may stay unknown, but no answer may be wrong. */
class FaultMixTest {
    private static final int HALF_RATE = 64;
    private static final int QUARTER_RATE = 32;

    @Property(tries = 1000, seed = "11", shrinking = ShrinkingMode.OFF)
    void inSmallFabrics(@ForAll long seed, @ForAll @IntRange(min = 2, max = 8) int hosts) {
        new Mix(hosts, seed).check();
    }

    @Property(tries = 60, seed = "12", shrinking = ShrinkingMode.OFF)
    void inLargerFabrics(@ForAll long seed, @ForAll @IntRange(min = 9, max = 64) int hosts) {
        new Mix(hosts, seed).check();
    }

    private static final class Mix {
        private final Random random;
        private final int hosts;
        private final int rails;
        private final SimulatedFabric fabric;

        /** The faulty ports and their hosts, as findings name them. */
        private final Set<String> faulty = new HashSet<>();

        /** Hosts with a fault that only traffic shows. */
        private final Set<String> slowHosts = new HashSet<>();

        /** Each host is at an end of one bad path at most, since a port with only bad paths looks like a bad port. */
        private final Map<Integer, Integer> badPaths = new HashMap<>();

        Mix(int hosts, long seed) {
            this.hosts = hosts;
            random = new Random(seed);
            rails = 1 + random.nextInt(4);
            fabric = new SimulatedFabric(hosts, rails, seed);
            fabric.blips = 0.01;
            double pathShare = random.nextBoolean() ? 0 : 0.5;
            fabric.switches =
                    (pair, _) -> badPaths.getOrDefault(hostOf(pair.from()), -1) == hostOf(pair.to()) ? pathShare : 1;
            if (random.nextInt(3) == 0) {
                boolean everywhere = random.nextBoolean();
                fabric.cards.stream()
                        .filter(_ -> everywhere || random.nextBoolean())
                        .forEach(cards -> cards.forEach(card -> card.sharesUplink = true));
            }
            for (int faults = random.nextInt(hosts + 2); faults > 0; faults--) {
                plant(random.nextInt(hosts));
            }
        }

        private void plant(int host) {
            List<Integer> onePort = List.of(random.nextInt(rails));
            List<Integer> allPorts = IntStream.range(0, rails).boxed().toList();
            double share = 0.05 + 0.8 * random.nextDouble();
            switch (random.nextInt(10)) {
                case 0, 1 -> weaken(host, onePort, share);
                case 2 -> weaken(host, allPorts, share);
                case 3 -> weaken(host, onePort, 0);
                case 4 -> trainLow(host, onePort);
                case 5 -> trainLow(host, allPorts);
                case 6 -> fabric.lifetimes.put(Models.name(host), random.nextInt(30));
                case 7 -> {
                    // Shared links may leave no partner that can load a host fully.
                    if (rails > 1 && fabric.cards.stream().noneMatch(cards -> cards.getFirst().sharesUplink)) {
                        fabric.overloaded.add(Models.name(host));
                        slowHosts.add(Models.name(host));
                        faulty.add(Models.name(host));
                    }
                }
                case 8 -> fabric.busy.put(Models.name(host), random.nextBoolean() ? 1 : 0.3);
                default -> {
                    int other = random.nextInt(hosts);
                    if (!badPaths.containsKey(host) && !badPaths.containsKey(other)) {
                        badPaths.put(host, other);
                        badPaths.put(other, random.nextBoolean() ? host : -1);
                    }
                }
            }
        }

        private void weaken(int host, List<Integer> onRails, double share) {
            List<String> directions = List.of(List.of(" out"), List.of(" in"), List.of(" out", " in"))
                    .get(random.nextInt(3));
            for (int rail : onRails) {
                directions.forEach(direction -> fabric.weak.put(port(host, rail) + direction, share));
                faulty.addAll(List.of(port(host, rail), Models.name(host)));
            }
            slowHosts.add(Models.name(host));
        }

        private void trainLow(int host, List<Integer> onRails) {
            int speedCode = random.nextBoolean() ? HALF_RATE : QUARTER_RATE;
            onRails.forEach(rail -> fabric.cards.get(host).get(rail).speedCode = speedCode);
        }

        void check() {
            // Too few CPUs can hide a host that is slow only under load. That is reported as a warning.
            if (!fabric.overloaded.isEmpty()) {
                fabric.busy.clear();
            }

            RunDocument run = fabric.run(hosts < 16 && random.nextInt(4) == 0 ? Layout.ALL_PAIRS : Layout.QUICK);
            try {
                check(run);
            } catch (AssertionError e) {
                throw new AssertionError(
                        e.getMessage() + "\n" + this + "\n"
                                + run.findings().stream()
                                        .filter(finding -> finding.severity() != Finding.Severity.INFO)
                                        .map(finding -> finding.code() + " " + finding.place())
                                        .toList(),
                        e);
            }
        }

        @Override
        public String toString() {
            return "%d rails, weak %s, overloaded %s, busy %s, lost %s, bad paths %s, speed codes %s, shared uplinks %s"
                    .formatted(
                            rails,
                            fabric.weak,
                            fabric.overloaded,
                            fabric.busy,
                            fabric.lifetimes,
                            badPaths,
                            fabric.cards.stream()
                                    .map(cards -> cards.stream()
                                            .map(card -> card.speedCode)
                                            .toList())
                                    .toList(),
                            fabric.cards.stream()
                                    .map(cards -> cards.getFirst().sharesUplink)
                                    .toList());
        }

        private void check(RunDocument run) {
            Set<String> blamed = run.findings().stream()
                    .filter(finding -> finding.fails() && !finding.host().equals("fabric"))
                    .filter(finding -> !Fault.isTrainedLow(finding) && !Fault.HOST_LOST.is(finding))
                    .map(Finding::place)
                    .collect(Collectors.toSet());
            assertThat(blamed).as("the places that are blamed").isSubsetOf(faulty);
            assertThat(run.checks())
                    .as("the hosts that are called good")
                    .filteredOn(check -> check.status() == Check.Status.PASS || check.status() == Check.Status.WARN)
                    .noneMatch(check -> check.host().filter(slowHosts::contains).isPresent());
            if (!slowHosts.isEmpty()) {
                assertThat(run.verdict()).isNotEqualTo(Verdict.PASS);
            }
            if (slowHosts.isEmpty() && badPaths.isEmpty() && soundHosts() == hosts) {
                assertThat(run.verdict()).isEqualTo(Verdict.PASS);
            }
            if (slowHosts.isEmpty() && badPaths.isEmpty()) {
                assertThat(run.findings())
                        .noneMatch(finding -> Fault.isAny(finding, Fault.SLOW_PATH, Fault.SLOW_FABRIC));
            }
            if (badPaths.isEmpty() && fabric.busy.isEmpty() && soundHosts() >= 3) {
                assertThat(blamed.stream().map(place -> place.split(" ", -1)[0]))
                        .as("with enough good hosts, every fault is located")
                        .containsAll(slowHosts.stream()
                                .filter(host -> !fabric.lifetimes.containsKey(host))
                                .toList());
                assertThat(run.findings()).noneMatch(Fault.SLOW_PATH::is);
            }
        }

        /** The hosts that can serve as good partners for every fault that was planted. */
        private long soundHosts() {
            return IntStream.range(0, hosts)
                    .filter(host -> !slowHosts.contains(Models.name(host))
                            && !fabric.lifetimes.containsKey(Models.name(host))
                            && !fabric.busy.containsKey(Models.name(host))
                            && fabric.cards.get(host).stream().allMatch(card -> card.speedCode > HALF_RATE))
                    .count();
        }
    }
}
