package rdmabench.diagnosis;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import rdmabench.model.AdapterInfo;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.PciPath;

/**
 * Pairs a good host's ports with this host's. Names alone are not enough. If the card of mlx5_3 is gone, the kernel
 * calls the next card mlx5_3, and only the PCI addresses show which card is missing.
 */
@SuppressWarnings("UnnecessaryLambda") // The rules are combined with and().
final class PortMatching {
    /** One of the good host's ports, and the port of this host that corresponds to it. */
    record Match(LinkEnd good, Optional<LinkEnd> own) {}

    private static final BiPredicate<LinkEnd, LinkEnd> BOARD =
            (good, own) -> good.board().mayBe(own.board());
    private static final BiPredicate<LinkEnd, LinkEnd> NAME =
            (good, own) -> good.adapter().name().equals(own.adapter().name());
    private static final BiPredicate<LinkEnd, LinkEnd> ADDRESS =
            (good, own) -> address(good).isPresent() && address(good).equals(address(own));
    private static final BiPredicate<LinkEnd, LinkEnd> STATE =
            (good, own) -> good.port().isActive() == own.port().isActive();

    private PortMatching() {}

    static List<Match> of(Inventory goodHost, String host, Inventory inventory) {
        List<LinkEnd> good = LinkEnd.all(goodHost.hostname(), goodHost);
        List<LinkEnd> free = new ArrayList<>(LinkEnd.all(host, inventory));
        Map<String, LinkEnd> matched = new HashMap<>();
        BiPredicate<LinkEnd, LinkEnd> surest = mayBeRenumbered(goodHost, inventory) ? ADDRESS : NAME;
        for (BiPredicate<LinkEnd, LinkEnd> rule : List.of(
                BOARD.and(surest), BOARD.and(ADDRESS), BOARD.and(NAME), BOARD.and(STATE), ADDRESS.and(NAME), NAME)) {
            for (LinkEnd wanted : good) {
                free.stream()
                        .filter(own -> !matched.containsKey(wanted.portName())
                                && own.port().number() == wanted.port().number()
                                && rule.test(wanted, own))
                        .findFirst()
                        .ifPresent(own -> {
                            matched.put(wanted.portName(), own);
                            free.remove(own);
                        });
            }
        }
        return good.stream()
                .map(wanted -> new Match(wanted, Optional.ofNullable(matched.get(wanted.portName()))))
                .toList();
    }

    /**
     * Whether the kernel may have renumbered the devices. Renumbering removes the last name of a series, such as
     * mlx5_7. If that name is still here, the names are reliable, and only the PCI addresses may have changed.
     */
    private static boolean mayBeRenumbered(Inventory goodHost, Inventory inventory) {
        return goodHost.adapters().stream()
                .map(AdapterInfo::name)
                .filter(name -> inventory.adapter(name).isEmpty())
                .anyMatch(gone -> inventory.adapters().stream()
                        .map(AdapterInfo::name)
                        .noneMatch(name -> AdapterInfo.seriesOf(name).equals(AdapterInfo.seriesOf(gone))
                                && AdapterInfo.NAME_ORDER.compare(name, gone) > 0));
    }

    static Optional<String> address(LinkEnd end) {
        return end.adapter().pci().map(PciPath::address);
    }
}
