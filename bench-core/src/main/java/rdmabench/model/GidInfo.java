package rdmabench.model;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Optional;
import rdmabench.spec.Gid;
import rdmabench.verbs.GidEntry;

/**
 * A slot of a port's GID table.
 *
 * @param address written as an IPv4 or IPv6 address
 */
public record GidInfo(int index, String address, GidEntry.Type type, Optional<String> netInterface) {
    private static final long IPV4_PREFIX = 0xffffL << Integer.SIZE;

    public GidInfo {
        requireNonNull(InetAddress.ofLiteral(address));
    }

    public Gid gid() {
        byte[] bytes = InetAddress.ofLiteral(address).getAddress();
        return bytes.length == Gid.BYTES
                ? Gid.of(bytes)
                : new Gid(
                        0,
                        IPV4_PREFIX
                                | Integer.toUnsignedLong(ByteBuffer.wrap(bytes).getInt()));
    }

    /** Such as {@code RoCE v2, IPv4}. Two GIDs can reach each other only if they are of one kind. */
    public String kind() {
        return switch (type) {
            case INFINIBAND -> "InfiniBand";
            case ROCE_V1 -> "RoCE v1";
            case ROCE_V2 -> gid().isIpv4() ? "RoCE v2, IPv4" : "RoCE v2, IPv6";
        };
    }
}
