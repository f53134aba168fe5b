package rdmabench.fabric;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import rdmabench.campaign.DirectedPair;
import rdmabench.campaign.Port;

/** Plans rounds in which no port has two partners. Hosts are paired whole, so that their ports are loaded together. */
final class Schedule {
    static final int PARTNERS = 2;

    private final List<Map<String, Port>> hosts;

    Schedule(Collection<List<Port>> rails) {
        Map<Integer, Map<String, Port>> byHost = new TreeMap<>();
        rails.forEach(rail -> rail.forEach(port ->
                byHost.computeIfAbsent(port.host, _ -> new LinkedHashMap<>()).put(port.rail, port)));
        hosts = List.copyOf(byHost.values());
    }

    int rounds(FabricSpec.Layout pattern) {
        int everyone = hosts.size() - 1 + hosts.size() % 2;
        return pattern == FabricSpec.Layout.ALL_PAIRS ? everyone : Math.min(PARTNERS, everyone);
    }

    /** A list for each pair of hosts. */
    List<List<DirectedPair>> round(FabricSpec.Layout pattern, int round) {
        int half = Math.ceilDiv(hosts.size(), 2);
        int circle = 2 * half - 1;
        List<List<DirectedPair>> pairs = new ArrayList<>();
        for (int i = 0; i < half; i++) {
            if (pattern == FabricSpec.Layout.ALL_PAIRS) {
                // A round-robin tournament: one host stays in place, and the others turn around it.
                pairs.add(between((round + i) % circle, i == 0 ? circle : (round + circle - i) % circle));
            } else {
                // Neighbours usually share a switch, and hosts half the list apart do not.
                pairs.add(round == 0 ? between(2 * i, 2 * i + 1) : between(i, i + half));
            }
        }
        return pairs;
    }

    private List<DirectedPair> between(int a, int b) {
        if (Math.max(a, b) == hosts.size()) {
            return List.of();
        }
        Map<String, Port> others = hosts.get(Math.max(a, b));
        return hosts.get(Math.min(a, b)).values().stream()
                .flatMap(port -> Stream.ofNullable(others.get(port.rail)).map(other -> new DirectedPair(port, other)))
                .toList();
    }

    /** A round for the ports that are short of partners, because theirs were absent or lost. Empty if there are none. */
    static List<List<DirectedPair>> makeUp(Collection<List<Port>> rails, Function<Port, Set<Port>> partners) {
        Map<List<Integer>, List<DirectedPair>> byHosts = new LinkedHashMap<>();
        for (List<Port> rail : rails) {
            Predicate<Port> isShort = port -> partners.apply(port).size() < PARTNERS;
            Set<Port> free = new LinkedHashSet<>(rail.stream().filter(isShort).toList());
            free.addAll(rail);
            for (Port port : rail) {
                if (isShort.test(port) && free.remove(port)) {
                    free.stream()
                            .filter(other -> !partners.apply(port).contains(other))
                            .findFirst()
                            .ifPresent(other -> {
                                free.remove(other);
                                byHosts.computeIfAbsent(List.of(port.host, other.host), _ -> new ArrayList<>())
                                        .add(new DirectedPair(port, other));
                            });
                }
            }
        }
        return List.copyOf(byHosts.values());
    }

    /** Packs groups into batches of at most so many pairs. Only a group that is larger than that is split. */
    static List<List<DirectedPair>> batches(List<List<DirectedPair>> groups, int most) {
        List<List<DirectedPair>> batches = new ArrayList<>();
        for (List<DirectedPair> group : groups) {
            for (int i = 0; i < group.size(); i++) {
                if (batches.isEmpty() || batches.getLast().size() > most - (i == 0 ? group.size() : 1)) {
                    batches.add(new ArrayList<>());
                }
                batches.getLast().add(group.get(i));
            }
        }
        return batches;
    }
}
