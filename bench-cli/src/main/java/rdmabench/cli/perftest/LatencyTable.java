package rdmabench.cli.perftest;

import java.util.StringJoiner;
import rdmabench.cli.Console;
import rdmabench.os.RunException;
import rdmabench.os.Sysfs;
import rdmabench.result.LatencyResult;
import rdmabench.spec.RunLength;

/**
 * perftest's latency table. Scripts match its spacing literally.
 *
 * @param unitsPerNano a thousandth for microseconds; the clock's rate in GHz for cycles
 */
record LatencyTable(RunLength length, double unitsPerNano, String unitName) {
    static LatencyTable of(RunLength length, boolean cycles, Sysfs sysfs) {
        if (!cycles) {
            return new LatencyTable(length, 1e-3, "usec");
        }
        // On x86 and Arm the kernel gives twice the rate of the counter that perftest reads.
        String twiceMegahertz = sysfs.readField("proc/cpuinfo", "bogomips")
                .orElseThrow(() -> new RunException("--report-cycles: /proc/cpuinfo does not give the counter's rate"));
        return new LatencyTable(length, Double.parseDouble(twiceMegahertz) / 2000, "cycles");
    }

    String header() {
        return length instanceof RunLength.Counted
                ? " #bytes #iterations    t_min[usec]    t_max[usec]  t_typical[usec]    t_avg[usec]    t_stdev[usec]   99% percentile[usec]   99.9% percentile[usec] "
                : " #bytes        #iterations       t_avg[usec]    tps average";
    }

    Row row(LatencyResult result, ReportOptions.Output output) {
        boolean counted = length instanceof RunLength.Counted;
        if (output != ReportOptions.Output.FULL) {
            return Row.bare(counted ? "avg_lat" : "t_avg", result.meanNanos() * unitsPerNano);
        }
        if (!counted) {
            return Row.of(
                    " %-7s       %s            %-7s        %-7s",
                    "MsgSize n_iterations t_avg tps_average",
                    result.sizeBytes(),
                    result.sampleCount(),
                    time(result.meanNanos()),
                    Row.rounded(result.roundTripsPerSecond(), 2));
        }
        return Row.of(
                " %-7s %s          %-7s        %-7s      %-7s  \t       %-7s     \t%-7s\t\t%-7s \t\t%-7s",
                "MsgSize n_iterations t_min t_max t_typical t_avg t_stdev percentile_99 percentile_99.9",
                result.sizeBytes(),
                length.messagesPerQp(),
                time(result.minNanos()),
                time(result.maxNanos()),
                time(result.medianNanos()),
                time(result.meanNanos()),
                time(result.standardDeviationNanos()),
                time(result.percentileNanos(99)),
                time(result.percentileNanos(99.9)));
    }

    void listSamples(LatencyResult result, boolean ascending, Console console) {
        console.println("#, " + unitName);
        double[] samples = result.samplesNanos(ascending);
        StringJoiner batch = new StringJoiner("\n");
        for (int i = 1; i <= samples.length; i++) {
            batch.add(i + ", " + Formats.shortest(samples[i - 1] * unitsPerNano));
            if (i % 1000 == 0 || i == samples.length) {
                console.println(batch.toString());
                batch = new StringJoiner("\n");
            }
        }
    }

    private Figure time(double nanos) {
        return Row.rounded(nanos * unitsPerNano, 2);
    }
}
