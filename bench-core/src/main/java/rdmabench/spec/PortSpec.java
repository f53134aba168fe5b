package rdmabench.spec;

import static rdmabench.spec.InvalidSpecException.requireRange;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * The local port, and how it is addressed.
 *
 * @param device empty for the first device
 * @param gidIndex empty to choose one where the link needs it
 * @param dualPort whether to use ports 1 and 2 together
 */
public record PortSpec(
        Optional<String> device,
        int port,
        OptionalInt gidIndex,
        boolean preferIpv6,
        Optional<LinkLayer> forcedLinkLayer,
        boolean dualPort) {
    public PortSpec {
        requireRange("--ib-port", port, 1, 255);
        requireRange("--gid-index", gidIndex.orElse(0), 0, 255);
    }

    public static PortSpec of(String device, int port) {
        return new PortSpec(Optional.of(device), port, OptionalInt.empty(), false, Optional.empty(), false);
    }
}
