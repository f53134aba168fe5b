package rdmabench.cli.check;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import rdmabench.cli.Console;
import rdmabench.cli.ExitStatus;
import rdmabench.cli.Subcommand;
import rdmabench.model.RunDocument;
import rdmabench.soak.Soak;
import rdmabench.soak.SoakSpec;

/** {@code rdmabench soak}. */
@Command(
        name = "soak",
        description = "Load every link to a host for hours, to find rate drops, stalls, flaps and corrupt data.",
        footer =
                "%nCtrl-C gives the report so far.%nExit status: 0 passed, 1 fault found, 2 wrong usage, 3 could not finish or inconclusive.")
public final class SoakCommand implements Subcommand {
    private static final Duration SHORT_SOAK = Duration.ofMinutes(2);

    @Mixin
    private LinkOptions link;

    @Mixin
    private RateOptions rate;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "How long to run, such as 90s or 8h (default: 1h).")
    private Duration duration = Duration.ofHours(1);

    @Option(
            names = "--interval",
            paramLabel = "TIME",
            converter = Durations.class,
            description =
                    "Print and judge the rate this often (default: 10s, or 1s if --duration is 2 minutes or less).")
    private @Nullable Duration interval;

    @Option(
            names = "--max-stall",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "Fail if traffic stops for longer than this (default: 100ms).")
    private Duration maxStall = Duration.ofMillis(100);

    @Override
    public ExitStatus run(Console console, RunDocument.Builder document) {
        Duration usual = Duration.ofSeconds(duration.compareTo(SHORT_SOAK) <= 0 ? 1 : 10);
        SoakSpec spec = new SoakSpec(
                duration, interval == null ? Collections.min(List.of(usual, duration)) : interval, maxStall);
        return link.run(
                console,
                document,
                rate.toSpec(null),
                false,
                (people, testbed) -> new Soak(spec, testbed, new SoakLines(people)));
    }
}
