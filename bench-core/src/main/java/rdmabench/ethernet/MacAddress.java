package rdmabench.ethernet;

import java.math.BigInteger;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;

/** A 48-bit Ethernet address. */
public record MacAddress(long bits) {
    public static final int BYTES = 6;
    public static final MacAddress NONE = new MacAddress(0);
    private static final HexFormat TEXT = HexFormat.ofDelimiter(":").withUpperCase();

    /** Reads six pairs of hexadecimal digits with colons between them, or throws {@link IllegalArgumentException}. */
    public static MacAddress parse(String text) {
        byte[] bytes = TEXT.parseHex(text.strip());
        if (bytes.length != BYTES) {
            throw new IllegalArgumentException(text);
        }
        return new MacAddress(new BigInteger(1, bytes).longValue());
    }

    /** The address that carries an IPv4 multicast group, by RFC 1112. */
    public static MacAddress ofGroup(InetAddress group) {
        return new MacAddress(
                0x01_00_5e_00_00_00L | (ByteBuffer.wrap(group.getAddress()).getInt() & 0x7f_ff_ff));
    }

    public byte[] bytes() {
        return Arrays.copyOfRange(
                ByteBuffer.allocate(Long.BYTES).putLong(bits).array(), Long.BYTES - BYTES, Long.BYTES);
    }

    @Override
    public String toString() {
        return TEXT.formatHex(bytes());
    }
}
