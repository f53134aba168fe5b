package rdmabench.cli.fabric;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import rdmabench.agent.Agent;
import rdmabench.agent.Launcher;
import rdmabench.cli.check.ServeCommand;
import rdmabench.cli.check.SshOptions;
import rdmabench.cli.check.TimeoutOption;
import rdmabench.cli.check.TokenOption;
import rdmabench.control.Token;
import rdmabench.fabric.Host;
import rdmabench.fabric.HostList;

/** Which hosts take part, and how their agents start. */
final class HostOptions {
    private static final String ALLOCATION = "SLURM_JOB_NODELIST";

    enum Launch {
        SSH,
        SLURM,
        NONE
    }

    @Option(
            names = "--hosts",
            paramLabel = "LIST",
            description = "Such as 'gpu[01-64],spare1' (default: those of the Slurm allocation).")
    private List<String> lists = new ArrayList<>();

    @Option(
            names = "--hosts-file",
            paramLabel = "FILE",
            description = "A host or a list on each line. An MPI host file will do.")
    private List<Path> files = new ArrayList<>();

    @Option(
            names = "--launch",
            paramLabel = "HOW",
            description =
                    "ssh, slurm, or none where `rdmabench serve` runs already (default: ssh, or slurm for an allocation's hosts).")
    private @Nullable Launch launch;

    @Option(
            names = {"-p", "--port"},
            paramLabel = "N",
            description = "With --launch none, the TCP port of a host that names none (default: ${DEFAULT-VALUE}).")
    private int port = ServeCommand.DEFAULT_PORT;

    @Mixin
    private TimeoutOption patience;

    @Mixin
    private TokenOption token;

    @Mixin
    private SshOptions ssh;

    private boolean namesHosts() {
        return !lists.isEmpty() || !files.isEmpty();
    }

    List<Host> list() {
        HostList list = new HostList();
        lists.forEach(list::add);
        files.forEach(list::read);
        if (!namesHosts()) {
            String allocated = Objects.requireNonNullElse(System.getenv(ALLOCATION), "");
            require(!allocated.isBlank(), "give --hosts or --hosts-file, or run it in a Slurm allocation");
            list.add(allocated);
        }
        require(list.hosts().size() > 1, "a fabric has at least two hosts; `rdmabench check --loopback` tests one");
        return list.hosts();
    }

    Function<Host, Agent> launcher(List<Host> hosts) {
        Duration timeout = patience.checked();
        requireRange("--port", port, 1, 65_535);
        Launch how = launch != null ? launch : namesHosts() ? Launch.SSH : Launch.SLURM;
        if (how == Launch.NONE) {
            Token secret = token.required();
            return host -> Agent.connect(
                    host.name(),
                    new InetSocketAddress(host.address(), host.servicePort().orElse(port)),
                    secret,
                    timeout);
        }
        hosts.forEach(host -> require(
                host.servicePort().isEmpty(),
                "'" + host.name()
                        + "' names a TCP port, which needs --launch none; for a count of slots, write slots=N"));
        return how == Launch.SSH
                ? host -> ssh.launch(host.address(), timeout)
                : host -> Launcher.slurm(host.address(), ssh.programs(), timeout);
    }
}
