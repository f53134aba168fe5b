package rdmabench.host;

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
}
