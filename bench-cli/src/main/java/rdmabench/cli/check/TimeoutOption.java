package rdmabench.cli.check;

import static rdmabench.spec.InvalidSpecException.require;

import java.time.Duration;
import picocli.CommandLine.Option;
import rdmabench.agent.Limits;
import rdmabench.spec.TestSpec;

/** How long a coordinator waits for an agent. */
public final class TimeoutOption {
    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "How long the far end may stay silent (default: 10s).")
    private Duration timeout = TestSpec.DEFAULT_TIMEOUT;

    public Duration checked() {
        require(
                timeout.compareTo(Duration.ofSeconds(1)) >= 0 && timeout.compareTo(Limits.TIMEOUT) <= 0,
                "--timeout must be between 1s and 1h");
        return timeout;
    }
}
