package rdmabench.perftest;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import rdmabench.endpoint.QpAddress;
import rdmabench.os.RunException;
import rdmabench.spec.Gid;

/** A queue pair's address as perftest sends it over TCP: hexadecimal fields of fixed width, with or without the GID. */
final class TextKey {
    static final int SHORT_BYTES = 59;
    static final int GID_BYTES = 108;

    private static final int GID_OFFSET = 50;
    private static final HexFormat GID_FORMAT = HexFormat.ofDelimiter(":");

    private TextKey() {}

    static byte[] encode(QpAddress address, boolean withGid) {
        HexFormat hex = HexFormat.of();
        String text = String.join(
                ":",
                hex.toHexDigits(address.lid(), 4),
                hex.toHexDigits(address.reads(), 4),
                hex.toHexDigits(address.qpNumber(), 6),
                hex.toHexDigits(address.psn(), 6),
                hex.toHexDigits(address.remoteKey()),
                hex.toHexDigits(address.memoryAddress()),
                "");
        String queue = hex.toHexDigits(address.xrcQueue());
        // The C parser looks for a colon after the last field of the long form.
        return (text + (withGid ? GID_FORMAT.formatHex(address.gid().bytes()) + ":" + queue + ":" : queue) + "\0")
                .getBytes(StandardCharsets.ISO_8859_1);
    }

    /** Tells the forms apart by their first {@link #SHORT_BYTES}. */
    static boolean hasGid(byte[] start) {
        return start[GID_OFFSET + 2] == ':';
    }

    static QpAddress decode(byte[] message) {
        String text = new String(message, StandardCharsets.ISO_8859_1);
        boolean withGid = message.length == GID_BYTES;
        int queueOffset = withGid ? GID_OFFSET + 3 * Gid.BYTES : GID_OFFSET;
        try {
            return new QpAddress(
                    HexFormat.fromHexDigits(text, 0, 4),
                    HexFormat.fromHexDigits(text, 5, 9),
                    HexFormat.fromHexDigits(text, 10, 16),
                    HexFormat.fromHexDigits(text, 17, 23),
                    HexFormat.fromHexDigits(text, 24, 32),
                    HexFormat.fromHexDigitsToLong(text, 33, 49),
                    withGid ? Gid.of(GID_FORMAT.parseHex(text, GID_OFFSET, queueOffset - 1)) : Gid.ZERO,
                    HexFormat.fromHexDigits(text, queueOffset, queueOffset + 8));
        } catch (IllegalArgumentException e) {
            throw new RunException(
                    "the peer did not send the expected QP address; give both ends the same test and options", e);
        }
    }
}
