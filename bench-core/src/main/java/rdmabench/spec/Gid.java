package rdmabench.spec;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/** A port's 128-bit global identifier. On RoCE it is an IP address. */
public record Gid(long high, long low) {
    public static final int BYTES = 16;
    public static final Gid ZERO = new Gid(0, 0);

    public static Gid of(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return new Gid(buffer.getLong(), buffer.getLong());
    }

    public byte[] bytes() {
        return ByteBuffer.allocate(BYTES).putLong(high).putLong(low).array();
    }

    /** An unused table entry has no interface part, though on InfiniBand it keeps the subnet prefix. */
    public boolean isEmpty() {
        return low == 0 && (high == 0 || isLinkLocal());
    }

    public boolean isIpv4() {
        return high == 0 && low >>> 32 == 0xffff;
    }

    public boolean isLinkLocal() {
        return isIpv4() ? (low >>> 16 & 0xffff) == 0xa9fe : high >>> 54 == 0x3fa;
    }

    public boolean isMulticast() {
        return isIpv4() ? (low >>> 28 & 0xf) == 0xe : high >>> 56 == 0xff;
    }

    public InetAddress toAddress() {
        try {
            return InetAddress.getByAddress(bytes());
        } catch (UnknownHostException e) {
            throw new AssertionError("16 bytes are always an address", e);
        }
    }
}
