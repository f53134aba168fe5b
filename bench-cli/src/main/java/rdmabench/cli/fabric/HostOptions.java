package rdmabench.cli.fabric;

import static rdmabench.spec.InvalidSpecException.require;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import rdmabench.agent.client.Agent;
import rdmabench.agent.launch.Host;
import rdmabench.agent.launch.HostList;
import rdmabench.cli.check.AgentOptions;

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
            description =
                    "The hosts to test, such as 'gpu[01-64],spare1' (default: the hosts of the Slurm allocation).")
    private List<String> lists = new ArrayList<>();

    @Option(
            names = "--hosts-file",
            paramLabel = "FILE",
            description =
                    "Read the hosts from this file, with a host or a list on each line. An MPI host file works too.")
    private List<Path> files = new ArrayList<>();

    @Option(
            names = "--launch",
            paramLabel = "HOW",
            description =
                    "How to start rdmabench on the hosts: ssh, slurm, or none if `rdmabench serve` already runs there (default: ssh with --hosts or --hosts-file, otherwise slurm).")
    private @Nullable Launch launch;

    @Mixin
    private AgentOptions agents;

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
        agents.check();
        Launch how = launch != null ? launch : namesHosts() ? Launch.SSH : Launch.SLURM;
        if (how == Launch.NONE) {
            return agents.connector();
        }
        hosts.forEach(host -> require(
                host.servicePort().isEmpty(),
                "'" + host.name()
                        + "' names a TCP port, which needs --launch none; for a count of slots, write slots=N"));
        return how == Launch.SSH
                ? host -> agents.throughSsh(host.address())
                : host -> agents.throughSlurm(host.address());
    }
}
