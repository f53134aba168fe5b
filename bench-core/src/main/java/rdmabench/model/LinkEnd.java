package rdmabench.model;

import java.util.List;
import java.util.Optional;

/**
 * One end of a link under test.
 *
 * @param host as the user named it
 * @param gid the entry that packets are sent from; empty on InfiniBand with no routing header
 */
public record LinkEnd(String host, Inventory inventory, AdapterInfo adapter, PortInfo port, Optional<GidInfo> gid) {
    /** Such as {@code mlx5_0:1}. */
    public String portName() {
        return AdapterInfo.portName(adapter.name(), port.number());
    }

    /**
     * A key that is equal for the same port, even if its host was given two names. A virtual function's GUID can be
     * zero, so its addresses count too.
     */
    public Object identity() {
        return List.of(inventory.hostname(), adapter.nodeGuid(), portName(), port.lid(), port.gids());
    }

    public boolean isSamePortAs(LinkEnd other) {
        return portName().equals(other.portName()) && identity().equals(other.identity());
    }

    /** Whether the two have the same name and board, as on two hosts of one build. */
    public boolean isTwinOf(LinkEnd other) {
        return portName().equals(other.portName()) && board().equals(other.board());
    }

    public Board board() {
        return new Board(adapter.vendorId(), adapter.partId(), adapter.boardId());
    }

    /**
     * Whether the two are ports or functions of one card. The PCI slot counts as well as the system image GUID, because
     * the GUID can be zero, and some drivers give each function its own.
     */
    public boolean isOnCardOf(LinkEnd other) {
        return hasGuidOf(other)
                || (inventory.hostname().equals(other.inventory.hostname()) && slot().equals(other.slot()));
    }

    private boolean hasGuidOf(LinkEnd other) {
        return !AdapterInfo.isZeroGuid(adapter.systemImageGuid())
                && adapter.systemImageGuid().equals(other.adapter.systemImageGuid());
    }

    /** A device with no PCI address is a card of its own. */
    private String slot() {
        return adapter.pci().map(path -> PciPath.slotOf(path.address())).orElse(adapter.name());
    }

    /** The PCIe links from the adapter to the CPU; empty if they are unknown. */
    public List<PciPath.Hop> pciLinks() {
        return adapter.pci().map(PciPath::links).orElse(List.of());
    }

    /** Every port of this host, this one included. */
    public List<LinkEnd> portsOfHost() {
        return all(host, inventory);
    }

    /**
     * Whether the card may pass the traffic between the two itself, and count it as sent. That is so for one function
     * seen from two containers, and for a virtual function, whose physical port is not known.
     */
    public boolean mayShareCableWith(LinkEnd other) {
        boolean oneFunction =
                adapter.nodeGuid().equals(other.adapter.nodeGuid()) && port.number() == other.port.number();
        return !adapter.software()
                && hasGuidOf(other)
                && (oneFunction || adapter.virtualFunction() || other.adapter.virtualFunction());
    }

    /** Every port of a host, with no GID chosen. */
    public static List<LinkEnd> all(String host, Inventory inventory) {
        return inventory.adapters().stream()
                .flatMap(adapter -> adapter.ports().stream()
                        .map(port -> new LinkEnd(host, inventory, adapter, port, Optional.empty())))
                .toList();
    }

    /** For a command in a remedy. A name that is not safe in a shell becomes the placeholder {@code INTERFACE}. */
    public String interfaceName() {
        return gid.flatMap(GidInfo::netInterface)
                .or(() -> port.interfaces().stream()
                        .map(PortInfo.NetInterface::name)
                        .findFirst())
                .filter(name -> name.matches("\\w[\\w.-]*"))
                .orElse("INTERFACE");
    }

    /** The port of this name, such as {@code mlx5_0:1}. */
    public static Optional<LinkEnd> find(String host, Inventory inventory, String portName) {
        return all(host, inventory).stream()
                .filter(end -> end.portName().equals(portName))
                .findFirst();
    }
}
