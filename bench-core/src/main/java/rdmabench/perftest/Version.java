package rdmabench.perftest;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;

/**
 * The first message: a release number, which perftest reads as a decimal fraction. perftest ignores what follows the
 * NUL, so rdmabench puts its name there.
 *
 * @param ours whether the peer is rdmabench
 */
record Version(double number, boolean ours) {
    static final int BYTES = 16;
    /** Negotiates, and uses the longer binary key. */
    static final Version CURRENT = new Version(6.29, true);
    /**
     * The last release that does not negotiate. We never announce 6.28, because builds with that number differ from
     * each other.
     */
    static final Version PLAIN = new Version(6.27, true);

    private static final double OLDEST = 5.70;
    private static final double ALWAYS_NEGOTIATES = 6.28;
    private static final String SIGNATURE = "\0rdmabench1";

    static Optional<Version> parse(byte[] message) {
        String text = new String(message, StandardCharsets.ISO_8859_1);
        int end = 0;
        while (end < text.length()
                && ((text.charAt(end) >= '0' && text.charAt(end) <= '9') || text.charAt(end) == '.')) {
            end++;
        }
        try {
            return text.indexOf('\0') < 0
                    ? Optional.empty()
                    : Optional.of(
                            new Version(Double.parseDouble(text.substring(0, end)), text.startsWith(SIGNATURE, end)));
        } catch (NumberFormatException e) {
            return Optional.empty();
        }
    }

    byte[] encode() {
        return Arrays.copyOf((number + (ours ? SIGNATURE : "")).getBytes(StandardCharsets.ISO_8859_1), BYTES);
    }

    boolean isSupported() {
        return number >= OLDEST;
    }

    boolean canNegotiate() {
        return number >= ALWAYS_NEGOTIATES;
    }

    /** Whether this peer sends its options to one that announced {@code other}. */
    boolean negotiatesWith(Version other) {
        return canNegotiate() && (number == ALWAYS_NEGOTIATES || other.canNegotiate());
    }

    boolean hasLongBinaryKey() {
        return number >= CURRENT.number;
    }

    boolean ignoresGidScope() {
        return !ours && number < CURRENT.number;
    }
}
