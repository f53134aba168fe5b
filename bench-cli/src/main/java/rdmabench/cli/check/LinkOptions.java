package rdmabench.cli.check;

import static rdmabench.spec.InvalidSpecException.require;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rdmabench.agent.client.Agent;
import rdmabench.agent.launch.Host;
import rdmabench.campaign.Agents;
import rdmabench.campaign.Campaign;
import rdmabench.campaign.Testbed;
import rdmabench.campaign.TwoHostPlan;
import rdmabench.cli.Console;
import rdmabench.cli.ExitStatus;
import rdmabench.cli.ResultFiles;
import rdmabench.cli.ScopeOptions;
import rdmabench.cli.Signals;
import rdmabench.diagnosis.Expectations;
import rdmabench.model.PortChoice;
import rdmabench.model.RunDocument;
import rdmabench.os.Sysfs;

/** The options that name a link, and the run of a command over it. */
final class LinkOptions {
    @Parameters(
            arity = "0..1",
            paramLabel = "HOST[:PORT]",
            description = "The far host. It must run `rdmabench serve`, unless you give --ssh.")
    private @Nullable String host;

    @Option(names = "--ssh", description = "Start and stop the far end through ssh.")
    private boolean ssh;

    @Option(
            names = "--loopback",
            description =
                    "Test between this host's own ports. If no two ports reach each other, test each against itself.")
    private boolean loopback;

    @Mixin
    private ScopeOptions scope;

    @Option(
            names = "--remote-dev",
            paramLabel = "DEV[:PORT]",
            split = ",",
            description = "Use only these ports of the far host (default: those that this host's ports reach).")
    private List<String> farPorts = new ArrayList<>();

    @Mixin
    private AgentOptions agents;

    @Mixin
    private TrafficClassOptions trafficClass;

    @Mixin
    private ResultFiles files;

    /** {@code traffic} is given the console that people read. */
    ExitStatus run(
            Console console,
            RunDocument.Builder document,
            Expectations expectations,
            boolean gpu,
            BiFunction<Console, Testbed, TwoHostPlan.Traffic> traffic) {
        require(loopback || host != null, "name the far host, or give --loopback");
        require(!loopback || (host == null && !ssh), "--loopback takes no host and no --ssh");
        agents.check();
        TwoHostPlan.Request request = new TwoHostPlan.Request(
                scope.toSpec(),
                farPorts.stream().map(String::strip).map(PortChoice::parse).toList(),
                trafficClass.toSpec(),
                expectations,
                loopback,
                gpu,
                agents.timeout());
        List<Agents.Contact> hosts = contacts();
        Console people = files.prepare(console);
        return Signals.interrupting(() -> {
            RunDocument result;
            try (ProgressLine progress = new ProgressLine(console);
                    Agents testbed = new Agents(hosts, request.traffic(), expectations, progress::show)) {
                result = Campaign.execute(
                        testbed,
                        new TwoHostPlan(testbed, request, traffic.apply(people, testbed)),
                        document,
                        progress::show);
            }
            try {
                people.println(VerdictText.of(result, people));
            } finally {
                files.write(result, console);
            }
            return ExitStatus.of(result.verdict());
        });
    }

    private List<Agents.Contact> contacts() {
        String own = Sysfs.HOST.read("proc/sys/kernel/hostname").orElse("localhost");
        Agents.Contact near = new Agents.Contact(own, () -> agents.local(own));
        if (host == null) {
            return List.of(near);
        }
        Host far = ssh ? new Host(host, host, OptionalInt.empty()) : Host.parse(host);
        return List.of(near, new Agents.Contact(far.name(), () -> reach(far)));
    }

    private Agent reach(Host far) {
        return ssh ? agents.throughSsh(far.address()) : agents.connector().apply(far);
    }
}
