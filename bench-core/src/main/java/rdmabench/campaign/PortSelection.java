package rdmabench.campaign;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.diagnosis.CoverageFindings;
import rdmabench.diagnosis.HostFindings;
import rdmabench.diagnosis.LikeFindings;
import rdmabench.diagnosis.LinkFindings;
import rdmabench.diagnosis.Networks;
import rdmabench.diagnosis.PortRoles;
import rdmabench.diagnosis.TestedHostFindings;
import rdmabench.model.Board;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortChoice;
import rdmabench.model.PortScope;
import rdmabench.os.RunException;

/** The ports of two hosts that {@code check} or {@code soak} may pair, and what the hosts' inventories show to be wrong. */
final class PortSelection {
    final Pairing.Side near;
    final Pairing.Side far;

    private final TwoHostPlan.Request request;
    private final End nearEnd;
    private final End farEnd;

    /**
     * One host.
     *
     * @param scope with the ports that the user named there, or that its server offers
     * @param working all its ports that can carry traffic, in scope or not
     */
    private record End(Testbed.Site site, PortScope scope, List<Port> working) {
        static End of(Testbed.Site site, int index, List<PortChoice> named, Optional<Inventory> like) {

            for (PortChoice choice : named) {
                if (site.ports().stream().noneMatch(choice::allows)) {
                    throw new RunException(site.host() + " has no " + choice + " to offer, only "
                            + site.ports().stream().map(LinkEnd::portName).collect(Collectors.joining(", ")));
                }
            }
            return new End(
                    site,
                    site.narrow(new PortScope(named, like)),
                    site.ports().stream()
                            .filter(PortRoles::canCarryTraffic)
                            .map(end -> new Port(index, end.portName(), end))
                            .toList());
        }

        boolean isNamed() {
            return !scope.named().isEmpty();
        }

        List<Port> inScope() {
            return working.stream().filter(port -> scope.allows(port.end())).toList();
        }

        Stream<LinkEnd> unusable() {
            return site.ports().stream().filter(end -> !PortRoles.isManagement(end) && !PortRoles.canCarryTraffic(end));
        }
    }

    PortSelection(Campaign campaign, TwoHostPlan.Request request) {
        this.request = request;
        List<Testbed.Site> sites = campaign.sites();
        for (Testbed.Site site : sites) {
            if (site.ports().isEmpty()) {
                // A missing device is not a link fault. So these findings explain why the run ended, but do not fail
                // it.
                campaign.document()
                        .findings(HostFindings.of(site.host(), site.inventory().orElseThrow()));
                throw new RunException(site.host() + " has no usable RDMA device");
            }
        }
        nearEnd = End.of(
                sites.getFirst(), 0, request.near().named(), request.near().like());
        // In a loopback test, a list after -d names the ports to pair with each other.
        boolean amongNamed = request.loopback()
                && request.far().isEmpty()
                && request.near().named().size() > 1;
        End other = End.of(
                sites.getLast(),
                sites.size() - 1,
                amongNamed ? request.near().named() : request.far(),
                request.near().like());
        farEnd = request.loopback() ? new End(other.site(), other.scope(), nearEnd.working()) : other;
        near = new Pairing.Side(nearEnd.inScope(), nearEnd.isNamed() || !farEnd.isNamed());
        far = new Pairing.Side(farEnd.inScope(), farEnd.isNamed() || !nearEnd.isNamed());
    }

    private End endOf(Port port) {
        return port.host == 0 ? nearEnd : farEnd;
    }

    private End peerOf(Port port) {
        return port.host == 0 ? farEnd : nearEnd;
    }

    boolean isNamed(Port port) {
        return endOf(port).scope().names(port.end())
                || (request.loopback() && farEnd.scope().names(port.end()));
    }

    /** Whether the user named the port, or the good host uses it. */
    boolean isWanted(Port port) {
        return isNamed(port) || LikeFindings.expects(endOf(port).scope(), port.end());
    }

    /** The other host's port of the same name and board, if that one cannot be used. */
    Optional<LinkEnd> deadTwinOf(Port port) {
        return peerOf(port).unusable().filter(port.end()::isTwinOf).findFirst();
    }

    /** Both hosts' findings, once these pairs have been chosen. */
    List<Finding> findings(List<DirectedPair> pairs) {
        List<Port> paired = pairs.stream()
                .flatMap(pair -> Stream.of(pair.from(), pair.to()))
                .toList();
        List<Finding> found = new ArrayList<>();
        if (!request.loopback()) {
            found.addAll(lostPorts(nearEnd, farEnd, paired));
            found.addAll(lostPorts(farEnd, nearEnd, paired));
        }
        List<LinkEnd> tested = paired.stream().map(Port::end).toList();
        Set<String> lost = found.stream().map(Finding::place).collect(Collectors.toSet());
        Stream.concat(
                        examine(
                                nearEnd,
                                near,
                                pairs.stream().map(pair -> pair.from().end()).toList(),
                                tested),
                        examine(
                                farEnd,
                                far,
                                pairs.stream().map(pair -> pair.to().end()).toList(),
                                tested))
                .filter(finding -> !(Fault.preventsTraffic(finding) && lost.contains(finding.place())))
                .forEach(found::add);
        return found;
    }

    /** A host whose ports only serve as partners is judged on those that were chosen. */
    private Stream<Finding> examine(End end, Pairing.Side side, List<LinkEnd> chosen, List<LinkEnd> tested) {
        PortScope scope = side.allNeedPartners() || chosen.isEmpty()
                ? end.scope()
                : end.scope().only(chosen);
        return TestedHostFindings.of(
                end.site().host(), end.site().inventory().orElseThrow(), scope, tested, request.gpu())
                .stream();
    }

    /** The ports that are dead or missing on one host, where an otherwise equal peer has them working. */
    private static List<Finding> lostPorts(End end, End peer, List<Port> paired) {
        if (end.isNamed()) {
            return List.of();
        }
        List<Port> inUse = peer.inScope().stream()
                .filter(port -> paired.stream()
                        .anyMatch(other -> other.host == port.host && Networks.areOne(other.end(), port.end())))
                .toList();
        List<Finding> found = new ArrayList<>();
        boolean nearlyEqual =
                Networks.hasLostPorts(end.working().size(), peer.working().size());
        end.unusable()
                .filter(dead -> HostFindings.isJudged(dead, end.scope()))
                .filter(dead -> peer.inScope().stream()
                        .filter(twin -> twin.end().isTwinOf(dead))
                        .anyMatch(twin -> (nearlyEqual && inUse.contains(twin))
                                || Networks.isLostCard(dead, inUse.contains(twin))))
                .forEach(dead -> found.addAll(HostFindings.ofPort(dead)));
        for (Board board : peer.isNamed() || !nearlyEqual
                ? List.<Board>of()
                : inUse.stream().map(port -> port.end().board()).distinct().toList()) {
            long own = countOf(end, board);
            long theirs = countOf(peer, board);
            if (Networks.hasLostPorts(own, theirs)) {
                found.add(CoverageFindings.fewerPorts(
                        end.site().host(), own, peer.site().host(), theirs, board));
            }
        }
        return found;
    }

    private static long countOf(End end, Board board) {
        return end.site().ports().stream()
                .filter(port -> port.board().equals(board))
                .count();
    }

    /** For hosts that have working ports, of which no two can be paired. */
    List<Finding> explainNoPair() {
        for (Port a : near.ports()) {
            for (Port b : far.ports()) {
                if (!request.loopback()
                        && (a.end().isSamePortAs(b.end()) || a.end().mayShareCableWith(b.end()))) {
                    throw new RunException(provesNothing(
                            a.end().isSamePortAs(b.end())
                                    ? "both ends are the port " + a
                                    : "both ends are functions of one card"));
                }
            }
        }
        return near.ports().stream()
                .findFirst()
                .flatMap(a -> far.ports().stream().findFirst().map(b -> LinkFindings.between(a.end(), b.end())))
                .filter(found -> found.stream().anyMatch(Fault::preventsTraffic))
                .orElseThrow(() -> new RunException(
                        "no two ports can be paired: they are of different kinds, or only manage NVSwitches"));
    }

    static String provesNothing(String evidence) {
        return "traffic that never crosses a cable proves nothing, and " + evidence
                + "; test against another host, or give --loopback";
    }
}
