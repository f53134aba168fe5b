package rdmabench.cli.log;

import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import rdmabench.model.Bandwidth;
import rdmabench.model.Latency;

/** One result of perftest. Bandwidths are in Gb/s. A column that the table lacks is NaN. */
@SuppressWarnings("EnumOrdinal") // A large log has a million rows, and an EnumMap would box each cell.
final class Row {
    /** Older releases write MB/sec, but they too mean MiB. */
    static final double GBPS_PER_MEBIBYTE = Bandwidth.gbps(1, 1 << 20);

    /** Half of the last digit that perftest prints, of a bandwidth and of a rate in messages a second. */
    private static final double BANDWIDTH_ROUNDING = 0.005;

    private static final double RATE_ROUNDING = 0.5;
    private static final double ALLOWED_DISAGREEMENT = 0.01;
    private static final int COLUMNS = Column.values().length;

    private final double[] cells = new double[COLUMNS];

    Row() {
        Arrays.fill(cells, Double.NaN);
    }

    /** Returns false if the text is not a plain decimal number that fits the column. */
    boolean set(Column column, String text) {
        double value = Words.number(text);
        cells[column.ordinal()] = value;
        return column == Column.SIZE ? value <= Integer.MAX_VALUE : !Double.isNaN(value);
    }

    private double get(Column column) {
        return cells[column.ordinal()];
    }

    boolean has(Column column) {
        return !Double.isNaN(get(column));
    }

    /** Endless and timed runs measure no peak. */
    boolean hasPeak() {
        return get(Column.PEAK) > 0;
    }

    int sizeBytes() {
        return (int) get(Column.SIZE);
    }

    /** The bandwidth, or the median latency, or else the mean latency. */
    double figure() {
        return get(has(Column.MEDIAN) ? Column.MEDIAN : Column.AVERAGE);
    }

    boolean hasSameCells(Row other) {
        return Arrays.equals(cells, other.cells);
    }

    /** Whether the bandwidth, read in this unit, equals the size times the message rate. */
    boolean agreesWithRate(double gbpsPerUnit) {
        double gbps = get(Column.AVERAGE) * gbpsPerUnit;
        return !has(Column.MILLION_MESSAGES)
                || Math.abs(gbpsFromRate() - gbps)
                        <= ALLOWED_DISAGREEMENT * gbps
                                + BANDWIDTH_ROUNDING * gbpsPerUnit
                                + Bandwidth.gbps(RATE_ROUNDING, sizeBytes());
    }

    private double gbpsFromRate() {
        return Bandwidth.gbps(get(Column.MILLION_MESSAGES) * 1e6, sizeBytes());
    }

    /** Converts the bandwidths as printed to Gb/s. */
    void convertToGbps(double gbpsPerUnit) {
        double printed = get(Column.AVERAGE) * gbpsPerUnit;
        // For small messages, the message rate has digits that the printed bandwidth has lost.
        boolean rateIsFiner = Bandwidth.gbps(RATE_ROUNDING, sizeBytes()) < BANDWIDTH_ROUNDING * gbpsPerUnit
                && Math.abs(gbpsFromRate() - printed) <= BANDWIDTH_ROUNDING * gbpsPerUnit;
        cells[Column.AVERAGE.ordinal()] = rateIsFiner ? gbpsFromRate() : printed;
        cells[Column.PEAK.ordinal()] *= gbpsPerUnit;
    }

    Bandwidth bandwidth() {
        return new Bandwidth(
                get(Column.AVERAGE),
                has(Column.MILLION_MESSAGES)
                        ? get(Column.MILLION_MESSAGES) * 1e6
                        : get(Column.AVERAGE) / Bandwidth.gbps(1, Math.max(1, sizeBytes())),
                hasPeak() ? OptionalDouble.of(get(Column.PEAK)) : OptionalDouble.empty(),
                (long) get(Column.ITERATIONS),
                OptionalDouble.empty(),
                List.of());
    }

    Latency latency(boolean oneWay) {
        return new Latency(
                oneWay,
                (long) get(Column.ITERATIONS),
                get(Column.AVERAGE),
                has(Column.DEVIATION) ? OptionalDouble.of(get(Column.DEVIATION)) : OptionalDouble.empty(),
                OptionalDouble.empty(),
                Stream.of(
                                new Latency.Percentile(0, get(Column.MIN)),
                                new Latency.Percentile(50, get(Column.MEDIAN)),
                                new Latency.Percentile(99, get(Column.P99)),
                                new Latency.Percentile(99.9, get(Column.P99_9)),
                                new Latency.Percentile(100, get(Column.MAX)))
                        .filter(point -> !Double.isNaN(point.us()))
                        .toList());
    }
}
