package rdmabench.diagnosis;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortInfo;
import rdmabench.model.PortScope;

/** Decides whether a port that is not active is a fault, or is just not used. */
final class InactivePorts {
    private InactivePorts() {}

    /** {@code judged} are the host's ports that are in scope, with {@code end} among them. */
    static Optional<Finding.Severity> severityOf(LinkEnd end, List<LinkEnd> judged, PortScope scope) {
        if (isNamed(end, scope)
                || LikeFindings.expects(scope, end)
                || judged.stream().noneMatch(other -> other.port().isActive())) {
            return Optional.of(Finding.Severity.FAIL);
        }
        // A link with no subnet manager has a cable, so somebody meant to use it. That is not so for a virtual
        // function.
        if (PortFindings.lacksSubnetManager(end.port()) && !end.adapter().virtualFunction()) {
            return Optional.of(PortRoles.isSecondary(end) ? Finding.Severity.WARN : Finding.Severity.FAIL);
        }
        if (cardIsUp(end)) {
            return Optional.empty();
        }
        return Optional.of(
                !end.adapter().software() && mostCardsAreUp(end) ? Finding.Severity.FAIL : Finding.Severity.WARN);
    }

    /** Naming a device with several ports asks for one active port, not for all of them. */
    private static boolean isNamed(LinkEnd end, PortScope scope) {
        boolean deviceIsUp = end.adapter().ports().stream().anyMatch(PortInfo::isActive);
        return scope.named().stream()
                .anyMatch(
                        choice -> choice.allows(end.adapter().name(), end.port().number())
                                && (choice.port().isPresent() || !deviceIsUp));
    }

    private static boolean cardIsUp(LinkEnd end) {
        return end.portsOfHost().stream().anyMatch(other -> other.port().isActive() && other.isOnCardOf(end));
    }

    private static boolean mostCardsAreUp(LinkEnd end) {
        List<LinkEnd> cards = new ArrayList<>();
        for (LinkEnd other : end.portsOfHost()) {
            if (other.board().equals(end.board())
                    && !PortRoles.isManagement(other)
                    && cards.stream().noneMatch(other::isOnCardOf)) {
                cards.add(other);
            }
        }
        return 2 * cards.stream().filter(InactivePorts::cardIsUp).count() > cards.size();
    }
}
