package rdmabench.cli.fabric;

import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import rdmabench.agent.client.Agent;
import rdmabench.agent.launch.Host;
import rdmabench.campaign.Agents;
import rdmabench.campaign.Campaign;
import rdmabench.cli.Console;
import rdmabench.cli.ExitStatus;
import rdmabench.cli.ResultFiles;
import rdmabench.cli.ScopeOptions;
import rdmabench.cli.Signals;
import rdmabench.cli.Subcommand;
import rdmabench.cli.check.GpuOption;
import rdmabench.cli.check.RateOptions;
import rdmabench.cli.check.TrafficClassOptions;
import rdmabench.fabric.FabricPlan;
import rdmabench.fabric.FabricSpec;
import rdmabench.model.RunDocument;

/** {@code rdmabench fabric}. */
@Command(
        name = "fabric",
        description = "Test every port of many hosts, and name the bad port, host or path.",
        footer = "%nExit status: 0 passed, 1 fault found, 2 wrong usage, 3 could not run, lost a host or inconclusive.")
public final class FabricCommand implements Subcommand {
    @Mixin
    private HostOptions hosts;

    @Option(
            names = "--pattern",
            paramLabel = "NAME",
            description =
                    "quick: each port with two partners (default). all-pairs: each host with every other. incast: many senders to one port.")
    private FabricSpec.Layout pattern = FabricSpec.Layout.QUICK;

    @Option(
            names = "--parallel",
            paramLabel = "N",
            description = "Test at most N pairs of ports at once (default: all).")
    private int parallel = Integer.MAX_VALUE;

    @Mixin
    private ScopeOptions scope;

    @Mixin
    private RateOptions rate;

    @Mixin
    private TrafficClassOptions trafficClass;

    @Mixin
    private GpuOption gpu;

    @Mixin
    private ResultFiles files;

    @Override
    public ExitStatus run(Console console, RunDocument.Builder document) {
        FabricSpec spec = new FabricSpec(
                pattern, parallel, scope.toSpec(), trafficClass.toSpec(), rate.toSpec(null), gpu.toSpec());
        List<Host> named = hosts.list();
        Function<Host, Agent> launcher = hosts.launcher(named);
        Console people = files.prepare(console);
        return Signals.interrupting(() -> {
            RunDocument result;
            try (FabricProgress progress = new FabricProgress(console);
                    Agents agents = new Agents(
                            named.stream()
                                    .map(host -> new Agents.Contact(host.name(), () -> launcher.apply(host)))
                                    .toList(),
                            spec.traffic(),
                            spec.expectations(),
                            progress)) {
                result = Campaign.execute(agents, new FabricPlan(agents, spec), document, progress);
            }
            try {
                people.println(FabricText.of(result, people));
            } finally {
                files.write(result, console);
            }
            return ExitStatus.of(result.verdict());
        });
    }
}
