package rdmabench.diagnosis;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import rdmabench.model.Finding;
import rdmabench.model.Hint;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortInfo;
import rdmabench.model.PortScope;
import rdmabench.spec.LinkLayer;

/**
 * Decides whether a port that is not active is a fault, or is just not used. On a host with eight cards of one board:
 *
 * <ul>
 *   <li>Six cards are up. The other two fail.
 *   <li>Four cards are up. The other four warn, because the host may be cabled that way.
 *   <li>No card is up, and only a front-end card of another board is. All eight fail.
 *   <li>Each card has one of its two ports up. The second ports give no finding.
 *   <li>Seven cards have both ports up, and the eighth has one. Its second port warns.
 * </ul>
 */
final class InactivePorts {
    static final String IF_UNUSED = "with a good host's file if it is unused by design";

    private InactivePorts() {}

    /** {@code judged} are the host's ports that are in scope, with {@code end} among them. */
    static List<Finding> findingsOf(LinkEnd end, List<LinkEnd> judged, PortScope scope) {
        if (isNamed(end, scope)
                || LikeFindings.expects(scope, end)
                || judged.stream().noneMatch(other -> other.port().isActive())) {
            return PortFindings.of(end);
        }
        return severityOf(end).stream()
                .flatMap(severity -> PortFindings.of(end).stream().map(finding -> finding.withSeverity(severity)))
                .map(finding -> finding.withHint(Hint.Option.LIKE, IF_UNUSED))
                .toList();
    }

    private static Optional<Finding.Severity> severityOf(LinkEnd end) {
        // A link that waits for a subnet manager has a cable, so it is meant to be used. A virtual function may not be.
        if (PortFindings.lacksSubnetManager(end.port()) && !end.adapter().virtualFunction()) {
            return Optional.of(
                    PortRoles.isSecondary(end) && !mostCardsHaveMoreThan(0, end)
                            ? Finding.Severity.WARN
                            : Finding.Severity.FAIL);
        }
        long active = activePortsOnCard(end);
        if (active == 0) {
            return Optional.of(
                    !end.adapter().software()
                                    && (mostCardsHaveMoreThan(0, end) || isWholeBoardDown(end) || isOnlyFrontEndUp(end))
                            ? Finding.Severity.FAIL
                            : Finding.Severity.WARN);
        }
        return !end.adapter().virtualFunction() && mostCardsHaveMoreThan(active, end)
                ? Optional.of(Finding.Severity.WARN)
                : Optional.empty();
    }

    /** Naming a device with several ports asks for one active port, not for all of them. */
    private static boolean isNamed(LinkEnd end, PortScope scope) {
        boolean deviceIsUp = end.adapter().ports().stream().anyMatch(PortInfo::isActive);
        return scope.named().stream()
                .anyMatch(
                        choice -> choice.allows(end.adapter().name(), end.port().number())
                                && (choice.port().isPresent() || !deviceIsUp));
    }

    static long activePortsOnCard(LinkEnd end) {
        return end.portsOfHost().stream()
                .filter(other -> other.port().isActive() && other.isOnCardOf(end))
                .map(other -> Ceilings.firstOnWire(other).portName())
                .distinct()
                .count();
    }

    /** Whether more than half of the cards of this port's board have more active physical ports than that. */
    private static boolean mostCardsHaveMoreThan(long activePorts, LinkEnd end) {
        List<LinkEnd> cards = cardsOfHost(end).stream()
                .filter(card -> card.board().equals(end.board()))
                .toList();
        return 2
                        * cards.stream()
                                .filter(card -> activePortsOnCard(card) > activePorts)
                                .count()
                > cards.size();
    }

    /** Whether this port's board is that of most of the host's cards, and none of them is up. */
    private static boolean isWholeBoardDown(LinkEnd end) {
        List<LinkEnd> all = cardsOfHost(end);
        List<LinkEnd> cards =
                all.stream().filter(card -> card.board().equals(end.board())).toList();
        return 2 * cards.size() > all.size() && cards.stream().allMatch(card -> activePortsOnCard(card) == 0);
    }

    /** A port that is down shows no rate. Its PCIe link shows whether it was meant to be on the host's fastest network. */
    private static boolean isOnlyFrontEndUp(LinkEnd end) {
        return end.port().linkLayer() == LinkLayer.INFINIBAND
                && Ceilings.linkToCpu(end)
                        .filter(own -> PortRoles.activeDataPorts(end.host(), end.inventory()).stream()
                                .allMatch(other -> other.port().linkLayer() != LinkLayer.INFINIBAND
                                        && Ceilings.linkToCpu(other)
                                                .filter(link -> link.rawGbps() < own.rawGbps())
                                                .isPresent()))
                        .isPresent();
    }

    /** One port of each card. */
    private static List<LinkEnd> cardsOfHost(LinkEnd end) {
        List<LinkEnd> cards = new ArrayList<>();
        for (LinkEnd other : end.portsOfHost()) {
            if (cards.stream().noneMatch(other::isOnCardOf) && !PortRoles.isManagement(other)) {
                cards.add(other);
            }
        }
        return cards;
    }
}
