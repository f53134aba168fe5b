package rdmabench.cli.check;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import rdmabench.agent.client.Agent;
import rdmabench.agent.launch.Host;
import rdmabench.agent.launch.Launcher;
import rdmabench.agent.protocol.Limits;
import rdmabench.control.Token;
import rdmabench.spec.TestSpec;

/** How a coordinator reaches the agent of another host. */
public final class AgentOptions {
    @Option(
            names = {"-p", "--port"},
            paramLabel = "N",
            description = "The TCP port of `rdmabench serve` (default: ${DEFAULT-VALUE}).")
    private int port = ServeCommand.DEFAULT_PORT;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "Give up if the far end is silent for this long (default: 10s).")
    private Duration timeout = TestSpec.DEFAULT_TIMEOUT;

    @Mixin
    private TokenOption token;

    @Mixin
    private SshOptions ssh;

    /** Refuses a bad value before anything starts. */
    public void check() {
        requireRange("--port", port, 1, 65_535);
        require(
                timeout.compareTo(Duration.ofSeconds(1)) >= 0 && timeout.compareTo(Limits.TIMEOUT) <= 0,
                "--timeout must be between 1s and 1h");
    }

    Duration timeout() {
        return timeout;
    }

    Agent local(String name) {
        return Agent.local(name, timeout);
    }

    /** For hosts where {@code serve} runs. The token is read now. */
    public Function<Host, Agent> connector() {
        Token secret = token.required();
        return host -> Agent.connect(
                host.name(),
                new InetSocketAddress(host.address(), host.servicePort().orElse(port)),
                secret,
                timeout);
    }

    public Agent throughSsh(String host) {
        return ssh.launch(host, timeout);
    }

    public Agent throughSlurm(String host) {
        return Launcher.slurm(host, ssh.programs(), timeout);
    }
}
