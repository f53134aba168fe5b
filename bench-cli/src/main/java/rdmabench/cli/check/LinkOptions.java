package rdmabench.cli.check;

import static rdmabench.spec.InvalidSpecException.require;

import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rdmabench.agent.client.Agent;
import rdmabench.agent.launch.Host;
import rdmabench.campaign.LinkRun;
import rdmabench.cli.Console;
import rdmabench.cli.ExitStatus;
import rdmabench.cli.ResultFiles;
import rdmabench.cli.Signals;
import rdmabench.diagnosis.Expectations;
import rdmabench.model.PortChoice;
import rdmabench.model.RunDocument;
import rdmabench.os.Sysfs;

/** The options that name a link, and the run of a command over it. */
final class LinkOptions {
    @Parameters(arity = "0..1", paramLabel = "HOST[:PORT]", description = "The far end, where `rdmabench serve` runs.")
    private @Nullable String host;

    @Option(names = "--ssh", description = "Start and stop the far end through ssh.")
    private boolean ssh;

    @Option(names = "--loopback", description = "Test between two ports of this host, or one port and itself.")
    private boolean loopback;

    @Option(
            names = {"-d", "--dev"},
            paramLabel = "DEV[:PORT]",
            description = "This host's port (default: an active one that matches).")
    private @Nullable String nearPort;

    @Option(names = "--remote-dev", paramLabel = "DEV[:PORT]", description = "The far end's port.")
    private @Nullable String farPort;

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
            Function<Console, LinkRun.Traffic> traffic) {
        require(loopback || host != null, "name the far host, or give --loopback");
        require(!loopback || (host == null && !ssh), "--loopback takes no host and no --ssh");
        agents.check();
        Host far = host == null ? null : ssh ? new Host(host, host, OptionalInt.empty()) : Host.parse(host);
        LinkRun.Request request =
                new LinkRun.Request(choice(nearPort), choice(farPort), trafficClass.toSpec(), expectations, loopback);
        Console people = files.prepare(console);
        LinkRun.Traffic measurements = traffic.apply(people);
        return Signals.interrupting(() -> {
            String own = Sysfs.HOST.read("proc/sys/kernel/hostname").orElse("localhost");
            RunDocument result;
            try (ProgressLine progress = new ProgressLine(console)) {
                result = LinkRun.execute(
                        () -> agents.local(own),
                        () -> far == null ? agents.local(own) : reach(far),
                        request,
                        measurements,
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

    private Agent reach(Host far) {
        return ssh ? agents.throughSsh(far.address()) : agents.connector().apply(far);
    }

    static PortChoice choice(@Nullable String text) {
        return text == null ? PortChoice.ANY : PortChoice.parse(text);
    }
}
