package rdmabench.diagnosis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import rdmabench.model.Ceiling;
import rdmabench.model.LinkEnd;
import rdmabench.model.PciPath;
import rdmabench.model.PortInfo;
import rdmabench.spec.LinkLayer;
import rdmabench.spec.Operation;
import rdmabench.verbs.GidEntry;

/** What a healthy link can carry, computed from its rate, its MTU and the PCIe paths. */
public final class Ceilings {
    public static final int LARGE_BYTES = 1 << 20;

    // The bytes on the wire around each packet's payload. Ethernet's include the preamble and the gap.
    private static final int INFINIBAND_BYTES = 26;
    private static final int GRH_BYTES = 40;
    private static final int ROCE_V1_BYTES = 94;
    private static final int ROCE_V2_BYTES = 82;
    private static final int IWARP_BYTES = 98;
    private static final int IPV6_EXTRA_BYTES = 20;
    private static final int VLAN_BYTES = 4;
    private static final int WRITE_HEADER_BYTES = 16;

    private Ceilings() {}

    /** The lowest ceiling of both ends for large writes. Empty if a device is software, or neither rate is known. */
    public static Optional<Ceiling> of(LinkEnd a, LinkEnd b) {
        return of(
                a,
                b,
                Operation.WRITE,
                LARGE_BYTES,
                Math.min(a.port().activeMtuBytes(), b.port().activeMtuBytes()));
    }

    /** The same for any message, one way, over a connected transport. */
    public static Optional<Ceiling> of(LinkEnd a, LinkEnd b, Operation operation, int sizeBytes, int mtuBytes) {
        if (a.adapter().software()
                || b.adapter().software()
                || (a.port().rate().isEmpty() && b.port().rate().isEmpty())) {
            return Optional.empty();
        }
        boolean smallMtu = mtuBytes < Math.min(a.port().maxMtuBytes(), b.port().maxMtuBytes());
        List<Ceiling> ceilings = new ArrayList<>();
        // Of two equal ceilings the first is named, and that should be the end with the small MTU.
        for (LinkEnd end : a.port().activeMtuBytes() <= b.port().activeMtuBytes() ? List.of(a, b) : List.of(b, a)) {
            end.port()
                    .rate()
                    .ifPresent(rate -> ceilings.add(new Ceiling(
                            rate.dataGbps() * payloadShare(end, operation, sizeBytes, mtuBytes),
                            smallMtu ? Ceiling.Limit.MTU : Ceiling.Limit.WIRE,
                            end.host(),
                            rate + " at MTU " + mtuBytes)));
            end.adapter()
                    .pci()
                    .flatMap(PciPath::narrowest)
                    .ifPresent(hop -> ceilings.add(new Ceiling(
                            hop.current().payloadGbps(), Ceiling.Limit.PCIE, end.host(), "PCIe " + hop.current())));
        }
        return ceilings.stream().min(Comparator.comparingDouble(Ceiling::gbps));
    }

    /** One end's ceiling for large writes, leaving PCIe aside. */
    static Optional<Double> wireGbps(LinkEnd end) {
        return end.port()
                .rate()
                .map(rate -> rate.dataGbps()
                        * payloadShare(
                                end, Operation.WRITE, LARGE_BYTES, end.port().activeMtuBytes()));
    }

    private static double payloadShare(LinkEnd end, Operation operation, long sizeBytes, int mtuBytes) {
        long padded = Math.ceilDiv(sizeBytes, 4) * 4;
        return (double) sizeBytes
                / (padded
                        + Math.ceilDiv(sizeBytes, mtuBytes) * headerBytes(end)
                        + (operation.isWrite() ? WRITE_HEADER_BYTES : 0));
    }

    private static int headerBytes(LinkEnd end) {
        if (end.port().linkLayer() == LinkLayer.INFINIBAND) {
            return INFINIBAND_BYTES + (end.gid().isPresent() || end.port().requiresGrh() ? GRH_BYTES : 0);
        }
        if (end.adapter().iwarp()) {
            return IWARP_BYTES;
        }
        return end.gid()
                .map(gid -> {
                    boolean vlan = gid.netInterface().isPresent()
                            && !gid.netInterface()
                                    .equals(end.port().interfaces().stream()
                                            .map(PortInfo.NetInterface::name)
                                            .findFirst());
                    return (vlan ? VLAN_BYTES : 0)
                            + (gid.type() == GidEntry.Type.ROCE_V1
                                    ? ROCE_V1_BYTES
                                    : ROCE_V2_BYTES + (gid.gid().isIpv4() ? 0 : IPV6_EXTRA_BYTES));
                })
                .orElse(ROCE_V2_BYTES);
    }
}
