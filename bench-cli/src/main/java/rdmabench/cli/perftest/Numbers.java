package rdmabench.cli.perftest;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Reads numbers as people type them. Each method throws {@link NumberFormatException} for anything else. */
final class Numbers {
    private static final String BINARY_PREFIXES = "KMG";

    private Numbers() {}

    /** Decimal, or as in C with {@code 0x} for hexadecimal and {@code 0} for octal. */
    static long whole(String text) {
        return Long.decode(text.strip());
    }

    /** A whole number, or one with K, M or G in either case, which B or iB may follow. Each step is 1024. */
    static long bytes(String text) {
        String number = text.strip().toUpperCase(Locale.ROOT);
        if (number.startsWith("0X") && !number.endsWith("K") && !number.endsWith("M") && !number.endsWith("G")) {
            return whole(number);
        }
        number = withoutSuffix(withoutSuffix(number, "IB"), "B");
        int steps = number.isEmpty() ? 0 : BINARY_PREFIXES.indexOf(number.charAt(number.length() - 1)) + 1;
        return Math.multiplyExact(whole(number.substring(0, number.length() - Math.min(1, steps))), 1L << (10 * steps));
    }

    /** A decimal that is not negative, and the letter that follows it in upper case, or a space. */
    record Scaled(double value, char suffix) {}

    static Scaled scaled(String text, String suffixes) {
        String number = text.strip().toUpperCase(Locale.ROOT);
        boolean hasSuffix = !number.isEmpty() && suffixes.indexOf(number.charAt(number.length() - 1)) >= 0;
        double value = new BigDecimal(hasSuffix ? number.substring(0, number.length() - 1) : number).doubleValue();
        if (value < 0 || Double.isInfinite(value)) {
            throw new NumberFormatException(text);
        }
        return new Scaled(value, hasSuffix ? number.charAt(number.length() - 1) : ' ');
    }

    static List<Integer> list(String text, String separator) {
        List<Integer> numbers = new ArrayList<>();
        for (String item : text.split(separator, -1)) {
            numbers.add(Math.toIntExact(whole(item)));
        }
        return numbers;
    }

    private static String withoutSuffix(String text, String suffix) {
        return text.endsWith(suffix) ? text.substring(0, text.length() - suffix.length()) : text;
    }
}
