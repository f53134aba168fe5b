package rdmabench.cli.perftest;

import static rdmabench.cli.perftest.Row.rounded;

import java.util.OptionalInt;
import rdmabench.perftest.RateUnit;
import rdmabench.perftest.Report;

/** perftest's bandwidth table. Scripts match its spacing literally. */
record BandwidthTable(RateUnit unit, boolean perPort, OptionalInt serviceLevel) {
    private static final String KEYS = "MsgSize n_iterations BW_peak BW_average MsgRate";

    String rule() {
        return perPort ? "-".repeat(163) : Formats.RULE;
    }

    String header() {
        String header = " #bytes    " + (serviceLevel.isPresent() ? "#sl     " : "")
                + " #iterations    BW peak[U]    BW average[U]   MsgRate[Mpps]"
                + (perPort ? "   BW Port1[U]   MsgRate Port1[Mpps]   BW Port2[U]   MsgRate Port2[Mpps]" : "");
        return header.replace("[U]", "[" + Formats.label(unit) + "]");
    }

    Row row(Report report, ReportOptions.Output output) {
        double peak = bandwidth(report, report.peakRate());
        double average = bandwidth(report, report.rate());
        if (output != ReportOptions.Output.FULL) {
            return output == ReportOptions.Output.BANDWIDTH
                    ? Row.bare("bw_avg", average)
                    : Row.bare("msgRate_avg", report.rate() / 1e6);
        }
        if (perPort) {
            double first = report.rate() - report.secondPortRate();
            return Row.of(
                    " %-7s    %-10s     %-7s            %-7s\t\t   %-7s        %-7s            %-7s              %-7s            %-7s",
                    KEYS,
                    report.sizeBytes(),
                    report.iterations(),
                    rounded(peak, 2),
                    rounded(average, 2),
                    mpps(report.rate()),
                    rounded(bandwidth(report, first), 2),
                    mpps(first),
                    rounded(bandwidth(report, report.secondPortRate()), 2),
                    mpps(report.secondPortRate()));
        }
        if (serviceLevel.isPresent()) {
            return Row.of(
                    " %-7s    %s           %s           %-7s            %-7s                  %-7s\n",
                    KEYS.replaceFirst(" ", " sl "),
                    report.sizeBytes(),
                    serviceLevel.getAsInt(),
                    report.iterations(),
                    rounded(peak, 2),
                    rounded(average, 2),
                    mpps(report.rate()));
        }
        boolean tiny = unit == RateUnit.GIGABITS && average < 0.1;
        int decimals = tiny ? 6 : 2;
        return Row.of(
                tiny
                        ? " %-7s    %s           %-7s            %-7s            %-7s"
                        : " %-7s    %-10s       %-7s            %-7s\t\t     %-7s",
                KEYS,
                report.sizeBytes(),
                report.iterations(),
                rounded(peak, decimals),
                rounded(average, decimals),
                mpps(report.rate()));
    }

    private double bandwidth(Report report, double rate) {
        return unit.fromBytes(rate * report.sizeBytes());
    }

    private static Figure mpps(double rate) {
        return rounded(rate / 1e6, 6);
    }
}
