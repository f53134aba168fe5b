package rdmabench.cli.check;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import rdmabench.check.CheckTraffic;
import rdmabench.cli.Console;
import rdmabench.cli.ExitStatus;
import rdmabench.cli.Subcommand;
import rdmabench.diagnosis.Expectations;
import rdmabench.model.RunDocument;
import rdmabench.spec.MemorySpec;

/** {@code rdmabench check}. */
@Command(
        name = "check",
        description = "Test every link to another host, and give the cause and the fix for each fault.",
        footer = "%nExit status: 0 passed, 1 fault found, 2 wrong usage, 3 could not run or inconclusive.")
public final class CheckCommand implements Subcommand {
    @Mixin
    private LinkOptions link;

    @Mixin
    private RateOptions rate;

    @Option(
            names = "--max-latency-us",
            paramLabel = "N",
            description = "Fail if the median one-way latency of writes or sends is above N microseconds.")
    private @Nullable Double maxLatencyUs;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "Run large writes for this long, such as 60s. A longer run can prove a lower bit error rate.")
    private @Nullable Duration duration;

    @Option(names = "--tcp", description = "Measure TCP on the same link too.")
    private boolean tcp;

    @Mixin
    private GpuOption gpu;

    @Override
    public ExitStatus run(Console console, RunDocument.Builder document) {
        Expectations expectations = rate.toSpec(maxLatencyUs);
        Optional<MemorySpec.Location> memory = gpu.toSpec();
        return link.run(
                console,
                document,
                expectations,
                memory.isPresent(),
                (_, testbed) -> new CheckTraffic(testbed, Optional.ofNullable(duration), tcp, memory));
    }
}
