package rdmabench.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.model.Board;
import rdmabench.model.LinkEnd;
import rdmabench.spec.LinkLayer;

/**
 * Which of the hosts' networks have to pass. The fastest one does, and so does one on which some port works.
 * Any other may be a front end that carries no RDMA, so it is only reported as not tested, unless the user names it.
 */
public final class Networks {
    /**
     * A host cannot see where a cable leads. So ports count as one network if they have the same kind of link, the same board and, on
     * InfiniBand, the same subnet. Ethernet rails often have an IP subnet each, so that does not count.
     */
    private record Network(LinkLayer layer, Board board, Subnet subnet) {
        static Network of(LinkEnd end) {
            return new Network(end.port().linkLayer(), end.board(), Subnet.of(end));
        }
    }

    private record Subnet(int managerLid, long prefix) {
        static Subnet of(LinkEnd end) {
            return end.port().linkLayer() == LinkLayer.INFINIBAND
                    ? new Subnet(
                            end.port().subnetManagerLid(),
                            end.port().gid(0).map(gid -> gid.gid().high()).orElse(0L))
                    : new Subnet(0, 0);
        }
    }

    private final Set<Network> fastest;
    private final Set<Network> working = new HashSet<>();

    /** {@code ports} are those that could lead to another host. */
    public Networks(Collection<LinkEnd> ports) {
        double top = ports.stream().mapToDouble(Networks::gbps).max().orElse(0);
        Map<Boolean, List<LinkEnd>> infiniband = ports.stream()
                .filter(end -> gbps(end) == top)
                .collect(Collectors.partitioningBy(end -> end.port().linkLayer() == LinkLayer.INFINIBAND));
        List<LinkEnd> first = requireNonNull(infiniband.get(true));
        List<LinkEnd> others = requireNonNull(infiniband.get(false));
        // Ethernet beside as many InfiniBand ports of the same rate is the front end.
        this.fastest = Stream.concat(first.stream(), others.size() > first.size() ? others.stream() : Stream.empty())
                .map(Network::of)
                .collect(Collectors.toSet());
    }

    /** A software device ranks below any adapter. A bond ranks by one of its cables. */
    private static double gbps(LinkEnd end) {
        return end.adapter().software() ? -1 : end.port().cableGbps().orElse(0);
    }

    public static boolean areOne(LinkEnd a, LinkEnd b) {
        return Network.of(a).equals(Network.of(b));
    }

    /** Takes a port through which RDMA packets got to another port. */
    public void noteWorking(LinkEnd end) {
        working.add(Network.of(end));
    }

    public boolean works(LinkEnd end) {
        return working.contains(Network.of(end));
    }

    /** Whether the port fails if it reaches no other host. */
    public boolean mustPass(LinkEnd end) {
        return fastest.contains(Network.of(end)) || works(end);
    }

    /**
     * Whether a host with this many working ports looks like a copy of its peer that has lost some. Seven beside eight does. One beside
     * two does not: that is a host with one cable.
     */
    public static boolean hasLostPorts(long ports, long peerPorts) {
        return ports < peerPorts && 2 * ports > peerPorts;
    }

    /**
     * Whether a card with no active port is a fault, given that the other host has that card working. An Ethernet card on a network
     * that is not in use may be a front end.
     */
    public static boolean isLostCard(LinkEnd dead, boolean networkInUse) {
        return InactivePorts.activePortsOnCard(dead) == 0
                && !dead.adapter().software()
                && (networkInUse || dead.port().linkLayer() == LinkLayer.INFINIBAND);
    }
}
