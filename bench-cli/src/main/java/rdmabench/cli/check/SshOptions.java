package rdmabench.cli.check;

import static rdmabench.spec.InvalidSpecException.require;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import rdmabench.agent.Agent;
import rdmabench.agent.Launcher;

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
            description = "rdmabench on the far host (default: at this host's path, or else in the PATH).")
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
        try {
            Path jar = Path.of(SshOptions.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            return List.of(jar.resolveSibling("../bin/rdmabench").normalize().toString(), "rdmabench");
        } catch (URISyntaxException e) {
            throw new IllegalStateException("the JVM gave its own class path as a bad URI", e);
        }
    }
}
