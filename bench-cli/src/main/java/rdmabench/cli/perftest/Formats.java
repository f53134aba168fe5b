package rdmabench.cli.perftest;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import rdmabench.perftest.RateUnit;

/** C's ways of printing, the same in every locale. */
final class Formats {
    static final String RULE = "-".repeat(87);
    private static final MathContext SIX_DIGITS = new MathContext(6, RoundingMode.HALF_EVEN);

    private Formats() {}

    @SuppressWarnings("AnnotateFormatMethod") // Some formats are put together from parts.
    static String of(String format, Object... values) {
        // Null means no locale at all, and saves loading the root one.
        return String.format((Locale) null, format, values);
    }

    static String onOff(boolean on) {
        return on ? "ON" : "OFF";
    }

    static String label(RateUnit unit) {
        return unit == RateUnit.GIGABITS ? "Gb/sec" : "MiB/sec";
    }

    /** As {@code %#0Nx}, where the width counts the prefix and zero has none. */
    static String hex(long value, int width) {
        String digits = Long.toHexString(value);
        return value == 0 ? "0".repeat(width) : "0x" + "0".repeat(Math.max(0, width - 2 - digits.length())) + digits;
    }

    /** As {@code %g}, which Java's own does not match. */
    static String shortest(double value) {
        BigDecimal rounded = new BigDecimal(value, SIX_DIGITS).stripTrailingZeros();
        int exponent = rounded.precision() - rounded.scale() - 1;
        if (exponent >= -4 && exponent < SIX_DIGITS.getPrecision()) {
            return rounded.toPlainString();
        }
        return rounded.movePointLeft(exponent).stripTrailingZeros().toPlainString() + of("e%+03d", exponent);
    }
}
