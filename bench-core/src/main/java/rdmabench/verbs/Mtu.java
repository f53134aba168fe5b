package rdmabench.verbs;

/** Converts between bytes and the codes 1 to 5, which stand for 256 to 4096. */
public final class Mtu {
    public static final int MIN_BYTES = 256;
    public static final int MAX_BYTES = 4096;

    private Mtu() {}

    public static boolean isValid(int bytes) {
        return bytes >= MIN_BYTES && bytes <= MAX_BYTES && Integer.bitCount(bytes) == 1;
    }

    public static int bytes(int code) {
        return 128 << code;
    }

    public static int code(int bytes) {
        return Integer.numberOfTrailingZeros(bytes / 128);
    }
}
