package rdmabench.cli.check;

import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import rdmabench.diagnosis.Expectations;

/** The options that set the rate at which large writes pass. */
public final class RateOptions {
    @Option(
            names = "--min-percent",
            paramLabel = "N",
            description = "Large writes must reach N%% of what the link can carry (default: 90).")
    private double minPercent = Expectations.DEFAULT_MIN_PERCENT;

    @Option(
            names = "--expect-gbps",
            paramLabel = "N",
            description =
                    "Large writes must reach N Gb/s of payload each way. A link that trained low passes if it reaches this rate.")
    private @Nullable Double expectedGbps;

    public Expectations toSpec(@Nullable Double maxLatencyUs) {
        return new Expectations(minPercent, optional(expectedGbps), optional(maxLatencyUs));
    }

    private static OptionalDouble optional(@Nullable Double value) {
        return value == null ? OptionalDouble.empty() : OptionalDouble.of(value);
    }
}
