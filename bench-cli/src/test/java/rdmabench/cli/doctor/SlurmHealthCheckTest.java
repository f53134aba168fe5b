package rdmabench.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rdmabench.cli.rig.DescribedHost;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Slurm;

/** Runs the script in docs/doctor.md as the {@code HealthCheckProgram} of a real Slurm. */
@Tag("ideal")
@Tag("slow")
class SlurmHealthCheckTest {
    @Test
    void aNodeThatLosesARailIsDrainedWithTheReason(@TempDir Path folder) throws IOException {
        DescribedHost healthy = Hosts.of("mlx5_0 mlx5_1");
        Path good = folder.resolve("good.json");
        healthy.installed("doctor --json").with(good).run().assertSucceeded();
        String script = Pattern.compile("(?s)#!/bin/sh.*?(?=```)")
                .matcher(Files.readString(Launch.ROOT.resolve("docs/doctor.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group();
        Files.writeString(folder.resolve("documented"), script.replace("/etc/rdmabench/good.json", good.toString()));
        Files.writeString(folder.resolve("node1.toml"), healthy.toml());
        Files.writeString(folder.resolve("node2.toml"), healthy.toml());
        // slurmd clears the environment, which holds the ideal NIC's settings.
        Path program = Files.writeString(folder.resolve("health-check"), """
                #!/bin/sh
                %s
                export PATH="%s:$PATH" SLURM_CONF=%3$s/slurm.conf
                exec %4$s/lab/on-host %3$s/$SLURMD_NODENAME.toml $SLURMD_NODENAME sh %3$s/documented
                """.formatted(
                        Launch.shell("export -p | grep -E '^export (PATH|LD_[A-Z_]+|IDEAL_NIC_[A-Z_]+)='")
                                .run()
                                .out(),
                        Launch.INSTALLED,
                        folder,
                        Launch.ROOT));
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));

        try (Slurm slurm = new Slurm(folder, 2, "HealthCheckProgram=" + program, "HealthCheckInterval=5")) {
            Files.writeString(
                    folder.resolve("node2.toml"),
                    Hosts.of("mlx5_0", "mlx5_1: state = 'Polling'").toml());
            assertThat(slurm.awaitDrained()).containsExactly("node2=FAIL: port-down on mlx5_1:1: the port is down");
        }
    }
}
