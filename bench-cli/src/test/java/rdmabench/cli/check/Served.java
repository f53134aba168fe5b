package rdmabench.cli.check;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import rdmabench.agent.client.Agent;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Running;
import rdmabench.control.Token;

/** A running {@code rdmabench serve} on a port of its own, and the way to be its client. */
public record Served(Running process, int port, String address) implements AutoCloseable {
    public static final String TOKEN = "the tests' token";
    public static final Path TOKEN_FILE = tokenFile();
    /** Probes and soaks compare their data, so the ideal NIC must move it. */
    public static final String COPYING = "COPY_UP_TO=16384 ";

    private static Path tokenFile() {
        try {
            Path file = Files.writeString(Files.createTempFile("token", ""), TOKEN + "\n");
            file.toFile().deleteOnExit();
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Served start(Launch serve, String address) {
        Running running = serve.with("--bind", address, "--port", 0, "--token-file", TOKEN_FILE)
                .start();
        return new Served(running, portOf(running), address);
    }

    public static int portOf(Running serve) {
        return Integer.parseInt(
                serve.awaitOutput("rdmabench check").output().replaceFirst("(?s).* port (\\d+)\\. .*", "$1"));
    }

    /** A host of its own on the ideal NIC. */
    public static Served ideal(String settings) {
        return start(installed("serve", settings), "127.0.0.1");
    }

    /** The control connection crosses the cable only if the address is the cable's. */
    public static Served rxe(String address) {
        return start(Launch.inProcess("serve -d rxe0"), address);
    }

    public Launch client(Launch command) {
        return command.with("--port", port, "--token-file", TOKEN_FILE, address);
    }

    public Launch idealClient(String line, String settings) {
        return client(installed(line, settings));
    }

    /** Tests that a shell runs in the background would otherwise pass on its deafness to Ctrl-C. */
    private static Launch installed(String line, String settings) {
        return Launch.installed(line).nic(COPYING + settings);
    }

    public Agent agent() {
        return Agent.connect("server", socketAddress(), new Token(TOKEN), Duration.ofSeconds(30));
    }

    public InetSocketAddress socketAddress() {
        return new InetSocketAddress(address, port);
    }

    @Override
    public void close() {
        process.close();
    }

    static Served onSpareCable() {
        return start(Launch.inProcess("serve -d rxe_far"), "127.0.0.1");
    }
}
