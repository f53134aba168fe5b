package rdmabench.cli.perftest;

import java.util.ArrayList;
import java.util.List;
import rdmabench.perftest.RateUnit;
import rdmabench.perftest.Report;

/** The minimum rates of {@code --limit_bw} and {@code --limit_msgrate}. Every row must reach each one that is given. */
record MinimumRates(double bytesPerSecond, double messagesPerSecond, RateUnit unit) {
    static MinimumRates read(Arguments arguments, RateUnit unit) {
        Numbers.Scaled none = new Numbers.Scaled(0, ' ');
        Numbers.Scaled bandwidth = arguments
                .read(
                        Flag.LIMIT_BANDWIDTH,
                        "a number, optionally with G for Gb/s or M for MiB/s",
                        text -> Numbers.scaled(text, "GM"))
                .orElse(none);
        Numbers.Scaled rate = arguments
                .read(
                        Flag.LIMIT_MESSAGE_RATE,
                        "a number of Mpps, or of messages a second with K, M or G",
                        text -> Numbers.scaled(text, "KMG"))
                .orElse(none);
        RateUnit given = switch (bandwidth.suffix()) {
            case 'G' -> RateUnit.GIGABITS;
            case 'M' -> RateUnit.MEBIBYTES;
            default -> unit;
        };
        double scale = switch (rate.suffix()) {
            case 'K' -> 1e3;
            case 'G' -> 1e9;
            default -> 1e6;
        };
        return new MinimumRates(bandwidth.value() / given.fromBytes(1), rate.value() * scale, unit);
    }

    boolean areSet() {
        return bytesPerSecond > 0 || messagesPerSecond > 0;
    }

    /** A line for each limit that the row misses. */
    List<String> missedBy(Report row) {
        List<String> missed = new ArrayList<>();
        double average = row.rate() * row.sizeBytes();
        if (!(average >= bytesPerSecond)) {
            missed.add(Formats.of(
                    "--limit_bw is missed at %d bytes: %.2f %s is below %.2f",
                    row.sizeBytes(), unit.fromBytes(average), Formats.label(unit), unit.fromBytes(bytesPerSecond)));
        }
        if (!(row.rate() >= messagesPerSecond)) {
            missed.add(Formats.of(
                    "--limit_msgrate is missed at %d bytes: %.6f Mpps is below %.6f",
                    row.sizeBytes(), row.rate() / 1e6, messagesPerSecond / 1e6));
        }
        return missed;
    }
}
