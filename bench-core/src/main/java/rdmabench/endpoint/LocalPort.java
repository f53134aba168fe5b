package rdmabench.endpoint;

import java.util.List;
import java.util.Optional;
import rdmabench.os.RunException;
import rdmabench.spec.Gid;
import rdmabench.spec.LinkLayer;
import rdmabench.spec.PortSpec;
import rdmabench.verbs.Device;
import rdmabench.verbs.GidEntry;
import rdmabench.verbs.PortAttributes;

/**
 * An active port.
 *
 * @param gid the entry to send from whenever a routing header is used
 * @param needsGid whether this end cannot do without that header, or was told to use it
 */
public record LocalPort(int number, PortAttributes attributes, LinkLayer linkLayer, GidEntry gid, boolean needsGid) {
    private static String name(Device device, int number) {
        return "port " + number + " of " + device.name();
    }

    private static PortAttributes requireActive(Device device, int number) {
        PortAttributes attributes = device.port(number);
        if (attributes.state() != PortAttributes.State.ACTIVE) {
            throw new RunException(name(device, number) + " is " + attributes.state() + ", not ACTIVE: "
                    + (attributes.state() == PortAttributes.State.DOWN
                            ? "check the cable and the switch port, or choose another with -d and -i"
                            : "the link is up, but no subnet manager has configured it; start opensm"));
        }
        return attributes;
    }

    static LocalPort ethernet(Device device, int number) {
        if (device.port(number).linkLayer() != LinkLayer.ETHERNET) {
            throw new RunException(name(device, number)
                    + " is InfiniBand, and raw Ethernet needs an Ethernet port; choose another with -d and -i");
        }
        return new LocalPort(
                number,
                requireActive(device, number),
                LinkLayer.ETHERNET,
                new GidEntry(0, Gid.ZERO, GidEntry.Type.ROCE_V1),
                true);
    }

    static LocalPort select(Device device, int number, PortSpec spec) {
        String name = name(device, number);
        PortAttributes attributes = requireActive(device, number);
        LinkLayer linkLayer = spec.forcedLinkLayer().orElse(attributes.linkLayer());
        boolean needsGid = linkLayer == LinkLayer.ETHERNET
                || attributes.requiresGrh()
                || device.attributes().isEfa()
                || spec.gidIndex().isPresent();
        GidEntry gid;
        if (spec.gidIndex().isPresent() || linkLayer == LinkLayer.INFINIBAND) {
            int index = spec.gidIndex().orElse(0);
            gid = (index < attributes.gidTableLength() ? device.gid(number, index) : Optional.<GidEntry>empty())
                    .orElseThrow(() -> new RunException("GID index " + index + " of " + name
                            + " is empty; these are in use: "
                            + device.gids(number).stream().map(GidEntry::index).toList()));
        } else {
            gid = best(device.gids(number), spec.preferIpv6())
                    .orElseThrow(
                            () -> new RunException(name + " has no GID; give its network interface an IP address"));
        }
        return new LocalPort(number, attributes, linkLayer, gid, needsGid);
    }

    /** perftest's order: the wanted address family, then an address that can be routed, then RoCE v2, then the first. */
    static Optional<GidEntry> best(List<GidEntry> entries, boolean preferIpv6) {
        return best(entries, preferIpv6, true);
    }

    /** This port with the GID that perftest chose before 6.29, when a link-local one was as good as any. */
    LocalPort ignoringGidScope(Device device, boolean preferIpv6) {
        return linkLayer == LinkLayer.INFINIBAND
                ? this
                : new LocalPort(
                        number,
                        attributes,
                        linkLayer,
                        best(device.gids(number), preferIpv6, false).orElse(gid),
                        needsGid);
    }

    private static Optional<GidEntry> best(List<GidEntry> entries, boolean preferIpv6, boolean byScope) {
        GidEntry best = null;
        for (GidEntry entry : entries) {
            if (best == null || merit(entry, preferIpv6, byScope) > merit(best, preferIpv6, byScope)) {
                best = entry;
            }
        }
        return Optional.ofNullable(best);
    }

    private static int merit(GidEntry entry, boolean preferIpv6, boolean byScope) {
        return (entry.gid().isIpv4() != preferIpv6 ? 4 : 0)
                + (byScope && entry.gid().isLinkLocal() ? 0 : 2)
                + (entry.type() == GidEntry.Type.ROCE_V2 ? 1 : 0);
    }
}
