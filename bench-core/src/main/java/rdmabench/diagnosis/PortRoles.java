package rdmabench.diagnosis;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import rdmabench.model.Fault;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.LinkRate;

/** What a port is for, as far as its own host can tell. */
public final class PortRoles {
    /** The ConnectX-7 bridges of HGX B200 and HGX B300. Unlike the VPD, a board ID can be read without root. */
    private static final Set<String> NVSWITCH_BOARDS = Set.of("MT_0000001121", "NVD0000000079");

    private PortRoles() {}

    /** Whether the port manages the host's NVSwitches. It leads to no other host, and is never tested or judged. */
    public static boolean isManagement(LinkEnd end) {
        // Only some functions of the bridge have the mark in their VPD.
        return end.adapter().boardId().filter(NVSWITCH_BOARDS::contains).isPresent()
                || end.portsOfHost().stream()
                        .anyMatch(other -> other.adapter().managesNvSwitches().orElse(false) && other.isOnCardOf(end));
    }

    /** Whether the port can be tested: it can lead to another host, and nothing stops its traffic. */
    public static boolean canCarryTraffic(LinkEnd end) {
        return end.port().isActive()
                && !isManagement(end)
                && PortFindings.of(end).stream().noneMatch(Fault::preventsTraffic);
    }

    /** The active ports of a host that can lead to another host. */
    static List<LinkEnd> activeDataPorts(String host, Inventory inventory) {
        return LinkEnd.all(host, inventory).stream()
                .filter(end -> end.port().isActive() && !isManagement(end))
                .toList();
    }

    /** Whether the host has a faster active port, and no active port of this board is as fast as that. */
    static boolean isSecondary(LinkEnd end) {
        List<LinkEnd> active = activeDataPorts(end.host(), end.inventory());
        double own = Stream.concat(
                        Stream.of(end),
                        active.stream().filter(other -> other.board().equals(end.board())))
                .mapToDouble(PortRoles::gbps)
                .max()
                .orElseThrow();
        return active.stream().anyMatch(other -> gbps(other) > own);
    }

    private static double gbps(LinkEnd end) {
        return end.port().rate().map(LinkRate::dataGbps).orElse(0.0);
    }
}
