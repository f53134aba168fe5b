package rdmabench.model;

import java.math.BigDecimal;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The rate at which a link trained.
 *
 * @param nominalGbps the figure that the kernel and the vendors quote
 * @param dataGbps what is left after line encoding
 * @param generation such as {@code HDR}; empty on Ethernet, where the lane count is not real either
 */
public record LinkRate(double nominalGbps, double dataGbps, int lanes, Optional<String> generation) {
    /** Speed codes are powers of two, in this order. */
    private enum Generation {
        SDR(2.5, 2),
        DDR(5, 4),
        QDR(10, 8),
        FDR10(10, 10),
        FDR(14, 14.0625 * 64 / 66),
        EDR(25, 25),
        HDR(50, 50),
        NDR(100, 100),
        XDR(200, 200);

        private final double nominalGbps;
        private final double dataGbps;

        Generation(double nominalGbps, double dataGbps) {
            this.nominalGbps = nominalGbps;
            this.dataGbps = dataGbps;
        }
    }

    /** By width code. */
    private static final Map<Integer, Integer> LANES = Map.of(1, 1, 2, 4, 4, 8, 8, 12, 16, 2);

    /** From the codes that verbs give. Empty for one that is not known. */
    public static Optional<LinkRate> of(int widthCode, int speedCode) {
        Integer lanes = LANES.get(widthCode);
        int index = Integer.numberOfTrailingZeros(speedCode);
        if (lanes == null || Integer.bitCount(speedCode) != 1 || index >= Generation.values().length) {
            return Optional.empty();
        }
        return Optional.of(of(lanes, Generation.values()[index]));
    }

    /** From the text of a port's {@code rate} file, such as {@code 800 Gb/sec (4X XDR)}. Empty for a speed that is not known. */
    public static Optional<LinkRate> parse(String text) {
        return LANES.values().stream()
                .flatMap(lanes -> Stream.of(Generation.values())
                        .filter(lane -> text.endsWith("(" + lanes + "X " + lane + ")"))
                        .map(lane -> of(lanes, lane)))
                .findFirst();
    }

    private static LinkRate of(int lanes, Generation lane) {
        return new LinkRate(lanes * lane.nominalGbps, lanes * lane.dataGbps, lanes, Optional.of(lane.name()));
    }

    /** Such as {@code 200 Gb/s (4X HDR)}. */
    @Override
    public String toString() {
        return BigDecimal.valueOf(nominalGbps).stripTrailingZeros().toPlainString() + " Gb/s"
                + generation.map(name -> " (" + lanes + "X " + name + ")").orElse("");
    }
}
