package rdmabench.diagnosis;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Numbers in findings. */
public final class Figures {
    private Figures() {}

    /** About three significant digits. Digits before the decimal point are never dropped. */
    public static String of(double value) {
        if (value > 0 && value < 0.01) {
            return new BigDecimal(value, new MathContext(2)).toPlainString();
        }
        return String.format(
                Locale.ROOT, value >= 1000 ? "%.0f" : value >= 10 ? "%.1f" : value >= 0.1 ? "%.2f" : "%.3f", value);
    }

    /** Two significant digits, for an estimate. */
    public static String rounded(double value) {
        return new BigDecimal(value, new MathContext(2)).toPlainString();
    }

    /** Such as {@code 1 port} or {@code 8 ports}. */
    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    public static String gbps(double value) {
        return of(value) + " Gb/s";
    }

    /** Rounded down, so that a failing 89.9% is not printed as 90%. */
    public static String percent(double part, double whole) {
        return (long) (100 * part / whole) + "%";
    }
}
