package rdmabench.cli.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.check.Judged;
import rdmabench.cli.check.Served;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Slurm;
import rdmabench.cli.rig.Sshd;
import rdmabench.model.HostResult;

/** Each package starts its agents on other hosts from its own path. It is not on PATH, and no option names it. */
@Tag("ideal")
@Tag("slow")
@ParameterizedClass
@ValueSource(strings = {".tar.gz", ".deb"})
class RemoteStartTest {
    private static final String LINK = Served.COPYING + "ACTIVE_SPEED=1 GBPS=7.95";

    @TempDir
    static Path packages;

    private static Path program;

    @Parameter
    String suffix;

    @TempDir
    Path folder;

    @BeforeParameterizedClassInvocation
    static void unpack(String suffix) throws IOException {
        program = (suffix.equals(".deb") ? Packages.unpackDeb(packages) : Packages.unpack(packages))
                .resolve("bin/rdmabench");
    }

    /** With this JVM option, a start-up cache that cannot be used is an error. */
    private static Launch command(String line) {
        return Launch.of(Launch.Kind.SYSTEM, "")
                .with(program)
                .with((Object[]) (line + " -d ideal0 --timeout 60").split(" ", -1))
                .env("RDMABENCH_JAVA_OPTIONS", "-XX:AOTMode=on")
                .nic(LINK);
    }

    private static void assertPassesOn(Launch launch, String... hosts) {
        assertThat(Judged.run(launch).assertPassed().document().hosts())
                .extracting(HostResult::name)
                .contains(hosts);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "check --ssh far --min-percent 10",
                "soak --ssh far --duration 1 --max-stall 5s",
                "fabric --hosts near,far --launch ssh"
            })
    void overSsh(String line) throws IOException {
        try (Sshd sshd = Sshd.start(folder, LINK)) {
            assertPassesOn(command(line).with("--ssh-command", sshd.client()), "far");
        }
    }

    @Test
    void overSlurm() throws IOException {
        try (Slurm slurm = new Slurm(folder, 2)) {
            assertPassesOn(slurm.in(command("fabric --launch slurm").under("salloc --quiet -N 2")), "node1", "node2");
        }
    }
}
