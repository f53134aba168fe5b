package rdmabench.host;

import java.math.BigDecimal;
import java.util.Optional;

/**
 * The rate at which a link trained.
 *
 * @param nominalGbps the figure that the kernel and the vendors quote
 * @param dataGbps what is left after line encoding
 * @param generation such as {@code HDR}; empty on Ethernet, where the lanes are the driver's invention too
 */
public record LinkRate(double nominalGbps, double dataGbps, int lanes, Optional<String> generation) {
    /** Such as {@code 200 Gb/s (4X HDR)}. */
    @Override
    public String toString() {
        return BigDecimal.valueOf(nominalGbps).stripTrailingZeros().toPlainString() + " Gb/s"
                + generation.map(name -> " (" + lanes + "X " + name + ")").orElse("");
    }
}
