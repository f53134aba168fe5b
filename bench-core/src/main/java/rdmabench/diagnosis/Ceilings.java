package rdmabench.diagnosis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rdmabench.model.Ceiling;
import rdmabench.model.LinkEnd;
import rdmabench.model.NearestGpu;
import rdmabench.model.PciPath;
import rdmabench.model.PciSpeed;
import rdmabench.model.PortInfo;
import rdmabench.model.PortRef;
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

    private record WireKey(PortRef firstFunction, boolean sending) {}

    private record PcieKey(String host, String slot, boolean sending) {}

    /** The lowest ceiling of both ends for large writes. Empty if a device is software, or neither rate is known. */
    public static Optional<Ceiling> of(LinkEnd a, LinkEnd b) {
        return of(a, b, Operation.WRITE, LARGE_BYTES, pathMtu(a, b));
    }

    /** The same for any message, one way, over a connected transport. */
    public static Optional<Ceiling> of(LinkEnd a, LinkEnd b, Operation operation, int sizeBytes, int mtuBytes) {
        return lowest(a, b, operation, sizeBytes, mtuBytes, Ceilings::linkToCpu);
    }

    /** For large writes between the memory of each end's nearest GPU. An end whose path is unknown has its host memory's. */
    public static Optional<Ceiling> forGpu(LinkEnd a, LinkEnd b) {
        return lowest(
                a,
                b,
                Operation.WRITE,
                LARGE_BYTES,
                pathMtu(a, b),
                end -> end.adapter().gpu().flatMap(NearestGpu::narrowestLink).or(() -> linkToCpu(end)));
    }

    /** The wires and PCIe links that a flow of large writes uses, and so can share with other flows. */
    public static List<SharedLimit> sharedLimits(LinkEnd from, LinkEnd to) {
        return Stream.concat(limitsAt(from, true), limitsAt(to, false)).toList();
    }

    private static Stream<SharedLimit> limitsAt(LinkEnd end, boolean sending) {
        if (end.adapter().software()) {
            return Stream.empty();
        }
        LinkEnd first = firstOnWire(end);
        Optional<SharedLimit> wire = wireGbps(first)
                .map(gbps -> new SharedLimit(
                        new WireKey(PortRef.of(first), sending),
                        gbps,
                        "the " + first.port().rate().orElseThrow() + " port of " + PortRef.of(first)));
        List<PciPath.Hop> hops = end.pciLinks();
        // Only the lower end of a link identifies it: two root ports can be functions of one slot.
        return Stream.concat(
                wire.stream(),
                IntStream.range(0, hops.size())
                        .filter(index -> index % 2 == 0)
                        .mapToObj(hops::get)
                        .map(hop -> {
                            String slot = PciPath.slotOf(hop.address());
                            return new SharedLimit(
                                    new PcieKey(end.host(), slot, sending),
                                    hop.current().payloadGbps(),
                                    "PCIe " + hop.current() + " at " + end.host() + " " + slot);
                        }));
    }

    static LinkEnd firstOnWire(LinkEnd end) {
        return functionsOnWire(end).findFirst().orElse(end);
    }

    /**
     * The active functions that use this end's physical port. A card with two PCIe links, as on DGX Spark, shows each
     * physical port once on each link, under the same function number.
     */
    static Stream<LinkEnd> functionsOnWire(LinkEnd end) {
        Optional<String> function = physicalFunction(end);
        return end.portsOfHost().stream()
                .filter(other -> function.isPresent()
                        && other.port().isActive()
                        && other.port().number() == end.port().number()
                        && other.isOnCardOf(end)
                        && physicalFunction(other).equals(function));
    }

    /** The first hop of a virtual function is its physical function. */
    private static Optional<String> physicalFunction(LinkEnd end) {
        return end.pciLinks().stream()
                .findFirst()
                .map(hop ->
                        hop.address().substring(PciPath.slotOf(hop.address()).length()));
    }

    private static int pathMtu(LinkEnd a, LinkEnd b) {
        return Math.min(a.port().activeMtuBytes(), b.port().activeMtuBytes());
    }

    static Optional<PciSpeed> linkToCpu(LinkEnd end) {
        return end.adapter().pci().flatMap(PciPath::narrowest).map(PciPath.Hop::current);
    }

    private static Optional<Ceiling> lowest(
            LinkEnd a,
            LinkEnd b,
            Operation operation,
            int sizeBytes,
            int mtuBytes,
            Function<LinkEnd, Optional<PciSpeed>> pcie) {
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
                            (end.port().isBond() ? "a bond of " : "") + rate + " at MTU " + mtuBytes)));
            pcie.apply(end)
                    .ifPresent(link -> ceilings.add(
                            new Ceiling(link.payloadGbps(), Ceiling.Limit.PCIE, end.host(), "PCIe " + link)));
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
