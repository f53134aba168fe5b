package rdmabench.cli.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import rdmabench.cli.check.Served;

/**
 * A host as {@code lab/hosts/README.md} describes one, whose ports carry traffic. Tests need the tag {@code ideal}.
 *
 * <pre>{@code
 * DescribedHost host = DescribedHost.fromLab("hgx-b200");
 * host.installed("doctor").run();
 * try (Served far = host.named("node2").serve()) {
 *     Judged.run(far.client(host.installed("check")));
 * }
 * try (Cluster cluster = Cluster.of(host, host, host.replacing("carries = 392", "carries = 190"))) {
 *     Judged.run(cluster.coordinator("fabric"));
 * }
 * }</pre>
 */
public record DescribedHost(String name, String toml) {
    public static DescribedHost of(String toml) {
        return new DescribedHost("node1", toml);
    }

    /** One of {@code lab/hosts}, without its {@code .toml}. */
    public static DescribedHost fromLab(String file) {
        try {
            return of(Files.readString(Launch.ROOT.resolve("lab/hosts/" + file + ".toml")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** GUIDs and addresses are made from the name, so each host of a test needs its own. */
    public DescribedHost named(String hostName) {
        return new DescribedHost(hostName, toml);
    }

    /** Changes every place that has this text. There must be one. */
    public DescribedHost replacing(String text, String replacement) {
        if (!toml.contains(text)) {
            throw new IllegalArgumentException("the description has no '" + text + "'");
        }
        return new DescribedHost(name, toml.replace(text, replacement));
    }

    /** Adds keys of the whole host, such as {@code virtual = true} or {@code nic.STALL = "500:2000"}. */
    public DescribedHost with(String keys) {
        return new DescribedHost(name, keys + "\n" + toml);
    }

    /** Adds tables, such as {@code [[gpus]]}. Bare keys go to the last table. */
    public DescribedHost plus(String tables) {
        return new DescribedHost(name, toml + "\n" + tables);
    }

    /** One of our commands on this host. */
    public Launch installed(String line) {
        return on(Launch.installed(line));
    }

    /** Any process on this host. What it already runs under, such as {@code taskset}, is kept. */
    public Launch on(Launch launch) {
        return launch.inside(List.of(Launch.ROOT.resolve("lab/on-host").toString(), file().toString(), name));
    }

    /** Starts {@code serve} on loopback, with a free port and the tests' token. */
    public Served serve() {
        return Served.start(installed("serve"), "127.0.0.1");
    }

    /** A file of the host on which this command runs, such as a counter that a test raises. */
    public static Path sysfs(Running command, String path) {
        return Path.of("/proc/" + command.pid() + "/root/sys", path);
    }

    private Path file() {
        try {
            Path file = Files.writeString(Files.createTempFile("host", ".toml"), toml);
            file.toFile().deleteOnExit();
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
