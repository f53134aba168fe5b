package rdmabench.cli.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import rdmabench.os.CloseStack;

/** A real Slurm with its own munge key. It relies on the ideal rig's network, which has only loopback. */
public final class Slurm implements AutoCloseable {
    private final Path conf;
    private final List<Running> daemons = new ArrayList<>();

    /** The nodes are {@code node1} and up, and their tasks inherit the environment of {@code srun}. The settings are more lines of slurm.conf. */
    public Slurm(Path folder, int nodes, String... settings) throws IOException {
        // Slurm resolves nothing on a host whose only address is 127.0.0.1.
        Launch.shell("ip address replace 127.0.0.2/8 dev lo; cd \"$1\"; mungekey --create --keyfile=key")
                .with("sh", folder)
                .run()
                .assertSucceeded();
        StringBuilder text = new StringBuilder("""
                ClusterName=test
                SlurmctldHost=%2$s(127.0.0.1)
                SlurmctldPort=%3$d
                SlurmUser=root
                AuthInfo=socket=%1$s/munge
                StateSaveLocation=%1$s/state
                SlurmctldPidFile=%1$s/controller.pid
                SlurmdSpoolDir=%1$s/spool-%%n
                SlurmdPidFile=%1$s/%%n.pid
                SlurmdParameters=config_overrides
                ProctrackType=proctrack/pgid
                SelectType=select/cons_tres
                MailProg=/bin/true
                PartitionName=all Nodes=ALL Default=YES State=UP
                """.formatted(
                folder,
                Files.readString(Path.of("/proc/sys/kernel/hostname")).strip().split("\\.", 2)[0],
                Ports.next()));
        for (int node = 1; node <= nodes; node++) {
            text.append("NodeName=node%d NodeHostname=node%1$d NodeAddr=127.0.0.1 Port=%d CPUs=2\n"
                    .formatted(node, Ports.next()));
        }
        text.append(String.join("\n", settings)).append('\n');
        conf = Files.writeString(folder.resolve("slurm.conf"), text);
        try (CloseStack onFailure = new CloseStack()) {
            onFailure.defer(this::close);
            start(
                            "/usr/sbin/munged --foreground --force --socket=%1$s/munge --key-file=%1$s/key --pid-file=%1$s/munge.pid --seed-file=%1$s/seed"
                                    .formatted(folder))
                    .awaitUntil("listened", () -> Files.exists(folder.resolve("munge")));
            Running controller = start("/usr/sbin/slurmctld -D").awaitOutput("Running as primary");
            for (int node = 1; node <= nodes; node++) {
                start("/usr/sbin/slurmd -D -N node" + node);
            }
            controller.awaitUntil(
                    "had all its nodes",
                    () -> command("sinfo --noheader --format=%D:%t")
                            .run()
                            .out()
                            .strip()
                            .equals(nodes + ":idle"));
            onFailure.transfer();
        }
    }

    private Running start(String line) {
        daemons.add(command(line).start());
        return daemons.getLast();
    }

    public Launch command(String line) {
        return in(Launch.of(Launch.Kind.SYSTEM, line));
    }

    public Launch in(Launch launch) {
        return launch.env("SLURM_CONF", conf);
    }

    /** The job steps that are running. */
    public long steps() {
        return command("squeue --steps --noheader --format=%j")
                .run()
                .assertSucceeded()
                .out()
                .lines()
                .filter("rdmabench"::equals)
                .count();
    }

    /** Waits until a node is drained, and returns each drained node with its reason. */
    public List<String> awaitDrained() {
        Launch reasons = command("sinfo --noheader --list-reasons --format=%N=%E");
        daemons.getFirst()
                .awaitUntil("saw a node drained", () -> !reasons.run().out().isBlank());
        return reasons.run().out().lines().toList();
    }

    public void awaitNoSteps() {
        daemons.getFirst().awaitUntil("saw the steps end", () -> steps() == 0);
    }

    @Override
    public void close() {
        daemons.reversed().forEach(Running::close);
    }
}
