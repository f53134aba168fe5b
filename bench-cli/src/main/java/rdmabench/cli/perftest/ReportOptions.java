package rdmabench.cli.perftest;

import static rdmabench.spec.InvalidSpecException.requireRange;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import rdmabench.cli.OutputFile;
import rdmabench.spec.Metric;
import rdmabench.spec.RunLength;
import rdmabench.spec.Workload;

/**
 * What is printed and written.
 *
 * @param counters files under the port's sysfs folder
 */
record ReportOptions(
        Output output,
        boolean bothDirections,
        boolean sortedSamples,
        boolean unsortedSamples,
        boolean cycles,
        boolean cpuUtilisation,
        List<String> counters,
        Optional<OutputFile> json,
        Duration waitBeforeRelease) {
    /** The whole report, or one bare figure for each result. */
    enum Output {
        FULL,
        BANDWIDTH,
        MESSAGE_RATE,
        LATENCY
    }

    static ReportOptions read(Arguments arguments, Workload workload) {
        boolean counted = workload.length() instanceof RunLength.Counted;
        Optional<OutputFile> json = Optional.empty();
        if (arguments.has(Flag.JSON)) {
            json = Optional.of(OutputFile.checked(arguments.path(Flag.JSON_FILE).orElse(Path.of("perftest_out.json"))));
        }
        int waitSeconds = arguments.integer(Flag.WAIT_DESTROY).orElse(0);
        requireRange("--wait_destroy", waitSeconds, 0, Integer.MAX_VALUE);
        return new ReportOptions(
                output(arguments),
                arguments.has(Flag.REPORT_BOTH) && workload.bidirectional() && !workload.sweep(),
                arguments.has(Flag.SORTED_SAMPLES) && counted,
                arguments.has(Flag.UNSORTED_SAMPLES) && counted,
                arguments.has(Flag.CYCLES) && counted,
                arguments.has(Flag.CPU_UTILISATION) && !counted,
                arguments.has(Flag.COUNTERS)
                        ? List.of(arguments.text(Flag.COUNTERS).orElseThrow().split(",", -1))
                        : List.of(),
                json,
                Duration.ofSeconds(waitSeconds));
    }

    private static Output output(Arguments arguments) {
        if (arguments.tool().metric() == Metric.LATENCY) {
            return arguments.choice(Flag.OUTPUT, "latency").isPresent() ? Output.LATENCY : Output.FULL;
        }
        return switch (arguments
                .choice(Flag.OUTPUT, "bandwidth", "message_rate")
                .orElse(-1)) {
            case 0 -> Output.BANDWIDTH;
            case 1 -> Output.MESSAGE_RATE;
            default -> Output.FULL;
        };
    }

    boolean isFull() {
        return output == Output.FULL;
    }
}
