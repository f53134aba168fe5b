package rdmabench.diagnosis;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.LinkRate;
import rdmabench.model.PortScope;
import rdmabench.spec.LinkLayer;

/** How a host differs from the good host of a {@link PortScope}. */
public final class LikeFindings {
    private final LinkEnd own;
    private final LinkEnd good;
    private final List<Finding> findings = new ArrayList<>();

    private LikeFindings(LinkEnd own, LinkEnd good) {
        this.own = own;
        this.good = good;
    }

    /** Whether the good host has this port active. False if there is no good host. */
    public static boolean expects(PortScope scope, LinkEnd end) {
        return !PortRoles.isManagement(end)
                && counterpart(scope, end)
                        .filter(good -> good.port().isActive())
                        .isPresent();
    }

    /** Whether the port is not active, and there is a good host that does not use it either. */
    static boolean showsUnused(PortScope scope, LinkEnd end) {
        return scope.like().isPresent() && !end.port().isActive() && !expects(scope, end);
    }

    /** Whether the good host's port is no better in what the finding is about. That shows it to be intended. */
    static boolean excuses(PortScope scope, LinkEnd end, Finding finding) {
        return (Fault.isTrainedLow(finding) || Fault.NO_GID.is(finding))
                && counterpart(scope, end)
                        .filter(good -> good.port().isActive() && new LikeFindings(end, good).goodHostShares(finding))
                        .isPresent();
    }

    private boolean goodHostShares(Finding finding) {
        if (Fault.NO_GID.is(finding)) {
            return good.port().gids().isEmpty() && PortRoles.isSecondary(own);
        }
        if (Fault.PCIE_LIMITS_LINK.is(finding)) {
            return Ceilings.linkToCpu(good).isPresent() && !hasNarrowerPcie();
        }
        return good.port().rate().isPresent() && !isSlower();
    }

    private static Optional<LinkEnd> counterpart(PortScope scope, LinkEnd end) {
        return matches(scope, end.host(), end.inventory())
                .filter(match -> match.own().map(LinkEnd::portName).equals(Optional.of(end.portName())))
                .map(PortMatching.Match::good)
                .findFirst();
    }

    private static Stream<PortMatching.Match> matches(PortScope scope, String host, Inventory inventory) {
        return scope.like().stream().flatMap(good -> PortMatching.of(good, host, inventory).stream());
    }

    /** The good host's active ports that this host does not have at all. */
    static List<Finding> missing(String host, Inventory inventory, PortScope scope) {
        return matches(scope, host, inventory)
                .filter(match -> match.own().isEmpty())
                .map(PortMatching.Match::good)
                .filter(good -> good.port().isActive() && scope.allows(good) && !PortRoles.isManagement(good))
                .map(good -> Fault.MISSING_PORT.on(
                        host,
                        // After renumbering, the name belongs to a healthy port, which must not get the blame.
                        inventory.adapter(good.adapter().name()).isPresent()
                                ? PortMatching.address(good)
                                : Optional.of(good.portName()),
                        "a port of the good host is missing",
                        "the good host has " + good.portName()
                                + PortMatching.address(good)
                                        .map(address -> " at " + address)
                                        .orElse("") + " (" + good.board() + ")",
                        "look for the card in lspci, and for its driver's errors in dmesg; reseat or replace the card"))
                .toList();
    }

    /** How an active port differs from the good host's. */
    static List<Finding> of(PortScope scope, LinkEnd end) {
        return counterpart(scope, end)
                .filter(good -> good.port().isActive() && end.port().isActive())
                .map(good -> new LikeFindings(end, good).differences())
                .orElse(List.of());
    }

    private List<Finding> differences() {
        if (own.port().linkLayer() != good.port().linkLayer()) {
            add(
                    Fault.UNLIKE_GOOD_HOST,
                    "the link layer differs from the good host's",
                    end -> end.port().linkLayer() == LinkLayer.INFINIBAND ? "InfiniBand" : "Ethernet",
                    "set the port to the same type (mlxconfig LINK_TYPE_P1)");
        }
        if (isSlower()) {
            add(
                    Fault.UNLIKE_GOOD_HOST,
                    "the port is slower than the good host's",
                    end -> end.port().rate().orElseThrow(),
                    PortFindings.RATE_REMEDY);
        }
        if (hasNarrowerPcie()) {
            add(
                    Fault.UNLIKE_GOOD_HOST,
                    "the PCIe link is narrower or slower than the good host's",
                    end -> Ceilings.linkToCpu(end).orElseThrow(),
                    "reseat the card, and compare its slot and BIOS settings with the good host's");
        }
        if (own.port().bondMembers().size() < good.port().bondMembers().size()) {
            add(
                    Fault.UNLIKE_GOOD_HOST,
                    "the bond has fewer members than the good host's",
                    end -> end.port().bondMembers().size(),
                    "add the missing interface to the bond");
        }
        addIfDifferent(
                Fault.UNLIKE_GOOD_HOST,
                "MTU",
                end -> Optional.of(end.port().activeMtuBytes()),
                "set the same MTU (ip link set, or the subnet manager's setting)");
        addIfDifferent(
                Fault.OTHER_VERSION,
                "board",
                end -> end.adapter().boardId(),
                "fit the same model of card, unless the difference is intended");
        addIfDifferent(
                Fault.OTHER_VERSION,
                "firmware",
                end -> Optional.of(end.adapter().firmware()),
                "install the same firmware (mlxfwmanager, or the vendor's tool)");
        addIfDifferent(Fault.OTHER_VERSION, "driver", LikeFindings::driver, "install the same driver or kernel");
        return findings;
    }

    private boolean isSlower() {
        return own.port().rate().map(LinkRate::dataGbps).orElse(Double.MAX_VALUE)
                < good.port().rate().map(LinkRate::dataGbps).orElse(0.0);
    }

    private boolean hasNarrowerPcie() {
        return Ceilings.linkToCpu(own)
                .flatMap(link -> Ceilings.linkToCpu(good)
                        .filter(wanted -> link.lanes() < wanted.lanes() || link.rawGbps() < wanted.rawGbps()))
                .isPresent();
    }

    /** A driver that comes with the kernel has no version of its own. */
    private static Optional<String> driver(LinkEnd end) {
        return end.adapter()
                .driver()
                .map(driver -> driver.name()
                        + driver.version()
                                .map(version -> " " + version)
                                .or(() -> end.inventory().kernel().map(kernel -> " of Linux " + kernel))
                                .orElse(""));
    }

    private void addIfDifferent(Fault fault, String name, Function<LinkEnd, Optional<?>> value, String remedy) {
        if (value.apply(own).isPresent()
                && value.apply(good).isPresent()
                && !value.apply(own).equals(value.apply(good))) {
            add(
                    fault,
                    "the " + name + " differs from the good host's",
                    end -> value.apply(end).orElseThrow(),
                    remedy);
        }
    }

    private void add(Fault fault, String summary, Function<LinkEnd, Object> value, String remedy) {
        findings.add(fault.on(
                own, summary, value.apply(own) + ", where " + good.host() + " has " + value.apply(good), remedy));
    }
}
