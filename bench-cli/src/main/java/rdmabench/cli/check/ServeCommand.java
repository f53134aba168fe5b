package rdmabench.cli.check;

import static rdmabench.spec.InvalidSpecException.requireRange;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import rdmabench.agent.client.Agent;
import rdmabench.agent.client.Link;
import rdmabench.agent.server.AgentServer;
import rdmabench.cli.Console;
import rdmabench.cli.ExitStatus;
import rdmabench.cli.Signals;
import rdmabench.cli.Subcommand;
import rdmabench.control.Token;
import rdmabench.model.PortChoice;
import rdmabench.model.RunDocument;
import rdmabench.os.RunException;

/** {@code rdmabench serve}. */
@Command(
        name = "serve",
        description = "Run the far end of check, soak and fabric. The client sets all test options.",
        footer = "%nA client must have the same token. If you give none, serve makes one and prints it.")
public final class ServeCommand implements Subcommand {
    public static final int DEFAULT_PORT = 18_520;

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            description = "The address to listen on (default: all IPv4 addresses). Give :: for IPv6 too.")
    private @Nullable String bind;

    @Option(
            names = {"-p", "--port"},
            paramLabel = "N",
            description = "The TCP port; 0 takes a free one (default: ${DEFAULT-VALUE}).")
    private int port = DEFAULT_PORT;

    @Option(
            names = {"-d", "--dev"},
            paramLabel = "DEV[:PORT]",
            description = "Offer only this device or port.")
    private @Nullable String device;

    @Mixin
    private TokenOption token;

    @Option(names = "--stdio", description = "Serve one client on standard input and output. --ssh starts it this way.")
    private boolean stdio;

    @Override
    public ExitStatus run(Console console, RunDocument.Builder document) {
        PortChoice offered = device == null ? PortChoice.ANY : PortChoice.parse(device);
        if (stdio) {
            AgentServer.serveStreams(System.in, console.out(), offered);
            return ExitStatus.PASSED;
        }
        requireRange("--port", port, 0, 65_535);
        InetSocketAddress address = new InetSocketAddress(bind == null ? "0.0.0.0" : bind, port);
        if (address.isUnresolved()) {
            throw new RunException("--bind: cannot find the address of " + bind);
        }
        Optional<String> given = token.given();
        String secret = given.orElseGet(Token::randomText);
        String hostname = examine(offered, console);
        return Signals.interrupting(() -> {
            try (AgentServer server = new AgentServer(address, new Token(secret), offered)) {
                console.println(Console.printable(
                        "Listening on " + address.getHostString() + " port " + server.port() + ". On the other host"
                                + (given.isPresent()
                                        ? ", with the same token in " + TokenOption.VARIABLE + " or --token-file"
                                        : "")
                                + ", run:"));
                console.println(Console.printable(
                        "  " + (given.isPresent() ? "" : TokenOption.VARIABLE + "=" + secret + " ") + "rdmabench check "
                                + (address.getAddress().isAnyLocalAddress() ? hostname : bind)
                                + (server.port() == DEFAULT_PORT ? "" : " --port " + server.port())));
                server.run(line -> console.error(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + line));
            }
            return ExitStatus.PASSED;
        });
    }

    /** Returns this host's name. A host with no device still serves, so that a client can report why. */
    private static String examine(PortChoice offered, Console console) {
        try (Agent own = Agent.local("this host", Duration.ofMinutes(1))) {
            if (offered.device().isPresent()) {
                Link.requirePorts(own, offered);
            } else if (own.inventory().adapters().isEmpty()) {
                console.error("rdmabench serve: this host has no RDMA device; `rdmabench doctor` says why");
            }
            return own.inventory().hostname();
        }
    }
}
