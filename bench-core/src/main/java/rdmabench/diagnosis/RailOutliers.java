package rdmabench.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.model.Board;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Groups;
import rdmabench.model.LinkEnd;
import rdmabench.model.PciPath;
import rdmabench.model.PortRef;

/** Finds the ports that differ from the rest of their rail. */
public final class RailOutliers {
    private record Trait(String name, Function<LinkEnd, Optional<?>> value, String remedy) {}

    private static final List<Trait> TRAITS = List.of(
            new Trait(
                    "firmware",
                    end -> Optional.of(end.adapter().firmware()),
                    "install the same firmware on all adapters of a model (mlxfwmanager, or the vendor's tool)"),
            new Trait(
                    "MTU",
                    end -> Optional.of(end.port().activeMtuBytes()),
                    "set the same MTU on every host and switch (ip link set DEV mtu, or the subnet manager's setting)"),
            new Trait(
                    "PCIe link",
                    end -> end.adapter().pci().flatMap(PciPath::narrowest).map(PciPath.Hop::current),
                    "reseat the adapter, and compare its slot and the PCIe bifurcation with the other hosts' (lspci -vv)"),
            new Trait("rate", end -> end.port().rate(), PortFindings.RATE_REMEDY));

    private RailOutliers() {}

    /** The rail's ports must be active. */
    public static List<Finding> of(List<LinkEnd> rail) {
        List<LinkEnd> ends =
                rail.stream().filter(end -> !end.adapter().software()).toList();

        List<Finding> findings = new ArrayList<>();

        List<LinkEnd> rated =
                ends.stream().filter(end -> end.port().rate().isPresent()).toList();
        if (!rated.isEmpty()) {
            LinkEnd usual = commonest(rated, RailOutliers::gbps, Comparator.comparingDouble(RailOutliers::gbps));
            // A majority that trained low must not make its rate the norm.
            Map<Board, LinkEnd> fastest = rated.stream()
                    .collect(Collectors.toMap(
                            LinkEnd::board,
                            end -> end,
                            BinaryOperator.maxBy(Comparator.comparingDouble(RailOutliers::gbps))));
            for (LinkEnd end : rated) {
                Stream.of(usual, requireNonNull(fastest.get(end.board())))
                        .filter(other -> gbps(other) > gbps(end))
                        .findFirst()
                        .ifPresent(other -> {
                            findings.add(Fault.RATE_BELOW_PEER.on(
                                    end,
                                    "the link trained lower than others of its rail",
                                    end.port().rate().orElseThrow() + ", where " + PortRef.of(other) + " has "
                                            + other.port().rate().orElseThrow(),
                                    PortFindings.RATE_REMEDY));
                        });
            }
        }
        // Skip the rate, which is the last trait, if it has already failed a port.
        (findings.isEmpty() ? TRAITS : TRAITS.subList(0, TRAITS.size() - 1))
                .forEach(trait -> findings.addAll(of(ends, trait)));
        return findings;
    }

    private static double gbps(LinkEnd end) {
        return end.port().cableGbps().orElse(0);
    }

    private static List<Finding> of(List<LinkEnd> ends, Trait trait) {
        List<LinkEnd> known = ends.stream()
                .filter(end -> trait.value().apply(end).isPresent())
                .toList();
        if (known.isEmpty()) {
            return List.of();
        }
        Object usual = trait.value()
                .apply(commonest(known, trait.value(), (_, _) -> 0))
                .orElseThrow();
        List<LinkEnd> odd = known.stream()
                .filter(end -> !trait.value().apply(end).orElseThrow().equals(usual))
                .toList();
        return odd.stream()
                .map(end -> Fault.ODD_ONE_OUT.on(
                        end,
                        "its " + trait.name() + " is "
                                + trait.value().apply(end).orElseThrow() + ", where the usual one is " + usual,
                        (known.size() - odd.size()) + " of the " + known.size() + " ports of its rail have " + usual,
                        trait.remedy()))
                .toList();
    }

    /** The first item with the commonest key. Of keys that are equally common, that of the greater item wins. */
    public static <T> T commonest(List<T> items, Function<T, ?> key, Comparator<T> order) {
        Map<Object, List<T>> groups = items.stream().collect(Groups.by(key));
        return Collections.max(
                        groups.values(),
                        Comparator.<List<T>>comparingInt(List::size).thenComparing(List::getFirst, order))
                .getFirst();
    }
}
