package rdmabench.cli.check;

import static rdmabench.spec.InvalidSpecException.require;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import rdmabench.agent.client.Agent;
import rdmabench.agent.launch.Launcher;

/** How to start an agent through OpenSSH. */
final class SshOptions {
    @Option(
            names = "--ssh-command",
            paramLabel = "WORDS",
            description = "The ssh client and its options, such as 'ssh -p 2222'.")
    private String command = "ssh";

    @Option(
            names = "--remote-program",
            paramLabel = "PATH",
            description =
                    "The path of rdmabench on the far host (default: the same path as on this host, then a search of the PATH).")
    private @Nullable String program;

    Agent launch(String host, Duration timeout) {
        require(!command.isBlank(), "--ssh-command is empty");
        return Launcher.ssh(host, List.of(command.strip().split("\\s+")), programs(), timeout);
    }

    /** Where to look for rdmabench on another host, in order. */
    List<String> programs() {
        if (program != null) {
            return List.of(program);
        }
        // The launcher sets this. A class loaded from the start-up cache does not know which jar it came from.
        return Stream.concat(Stream.ofNullable(System.getProperty("rdmabench.launcher")), Stream.of("rdmabench"))
                .toList();
    }
}
