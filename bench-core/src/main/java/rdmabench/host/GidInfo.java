package rdmabench.host;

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
}
