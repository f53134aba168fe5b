package rdmabench.diagnosis;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortInfo;
import rdmabench.spec.LinkLayer;

/** What the inventories of a link's two ends show to be wrong. */
public final class LinkFindings {
    private LinkFindings() {}

    /** Each end's own findings, and the mismatches between the two ends. */
    public static List<Finding> of(LinkEnd a, LinkEnd b) {
        List<Finding> findings = new ArrayList<>(HostFindings.of(a));
        findings.addAll(HostFindings.of(b));
        findings.addAll(between(a, b));
        return findings.stream().distinct().toList();
    }

    /** Only the mismatches. */
    public static List<Finding> between(LinkEnd a, LinkEnd b) {
        List<Finding> findings = new ArrayList<>();
        if (a.port().linkLayer() != b.port().linkLayer()) {
            findings.add(Fault.LINK_LAYER_MISMATCH.on(
                    b,
                    "one end is InfiniBand and the other Ethernet",
                    contrast(b, a, end -> end.port().linkLayer()),
                    "test between two ports of the same link layer"));
        } else if (a.port().isActive() && b.port().isActive()) {
            addIfBelowPeer(a, b, findings);
            addIfBelowPeer(b, a, findings);
            addressing(a, b, findings);
        }
        return findings;
    }

    private static void addIfBelowPeer(LinkEnd end, LinkEnd peer, List<Finding> findings) {
        boolean hardware = !end.adapter().software() && !peer.adapter().software();
        // A bond and a plain port are different hardware, so neither rate says what the other should be.
        if (hardware
                && end.port().isBond() == peer.port().isBond()
                && end.port().rate().isPresent()
                && peer.port().rate().isPresent()
                && end.port().cableGbps().orElse(Double.MAX_VALUE)
                        < peer.port().cableGbps().orElse(0)) {
            findings.add(Fault.RATE_BELOW_PEER.on(
                    end,
                    "the link trained lower than the peer's",
                    contrast(end, peer, each -> each.port().rate().orElseThrow()),
                    PortFindings.RATE_REMEDY));
        }
        if (end.port().activeMtuBytes() < peer.port().activeMtuBytes()) {
            findings.add(Fault.MTU_MISMATCH.on(
                    end,
                    "the two ends have different MTUs",
                    contrast(end, peer, each -> each.port().activeMtuBytes()),
                    end.port().linkLayer() == LinkLayer.ETHERNET
                            ? "set the same MTU on both hosts and on every switch between them: ip link set "
                                    + end.interfaceName() + " mtu BYTES"
                            : "check the switch port's MTU, and the subnet manager's setting"));
        }
    }

    private static void addressing(LinkEnd a, LinkEnd b, List<Finding> findings) {
        if (a.port().linkLayer() == LinkLayer.INFINIBAND) {
            List<PortInfo.PartitionKey> ours = a.port().partitionKeys();
            List<PortInfo.PartitionKey> theirs = b.port().partitionKeys();
            if (!ours.isEmpty()
                    && !theirs.isEmpty()
                    && ours.stream().noneMatch(key -> theirs.stream().anyMatch(key::reaches))) {
                findings.add(
                        Fault.PARTITION_MISMATCH.on(
                                b,
                                "the two ports share no partition in which one is a full member",
                                contrast(
                                        b,
                                        a,
                                        end -> end.port().partitionKeys().stream()
                                                .map(key -> "0x" + Integer.toHexString(key.value()))
                                                .toList()),
                                "put both in the same partition in the subnet manager's partitions.conf, at least one of them as a full member"));
            }
        } else if (!a.adapter().iwarp()
                && a.gid().isPresent()
                && b.gid().isPresent()
                && !a.gid().get().kind().equals(b.gid().get().kind())) {
            findings.add(
                    Fault.GID_MISMATCH.on(
                            b,
                            "the two GIDs differ in RoCE version or address family",
                            contrast(
                                    b,
                                    a,
                                    end -> "GID " + end.gid().orElseThrow().index() + ", "
                                            + end.gid().orElseThrow().kind()),
                            "use GIDs of the same RoCE version, and give both interfaces an IPv4 address or both an IPv6 address"));
        }
    }

    private static String contrast(LinkEnd end, LinkEnd peer, Function<LinkEnd, Object> property) {
        return property.apply(end) + ", where " + peer.host() + " " + peer.portName() + " has " + property.apply(peer);
    }
}
