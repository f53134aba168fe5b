package rdmabench.cli.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.cli.rig.Rig;

/** The packages in the VM, whose processor is older than any that builds them, and whose changes are thrown away. */
@Tag("rxe")
@Tag("slow")
class InstalledPackageTest {
    @Test
    void theArchiveRunsOnAnOlderProcessor(@TempDir Path folder) throws IOException {
        Launch ours = Launch.of(Launch.Kind.SYSTEM, "")
                .with(Packages.unpack(folder).resolve("bin/ib_write_bw"), "-n", 20)
                .env("RDMABENCH_JAVA_OPTIONS", "-XX:AOTMode=on");
        assertThat(Rig.RXE
                        .run(Launch.perftest("ib_write_bw -n 20"), ours)
                        .assertSucceeded()
                        .client()
                        .onlyRow()[1])
                .isEqualTo(20);
    }

    @Test
    void theDebianPackageInstallsBesidePerftest() throws IOException {
        Outcome outcome =
                Launch.shell("""
                dpkg --install --no-triggers "$1"
                dpkg-query --search /usr/bin/ib_write_bw
                RDMABENCH_JAVA_OPTIONS=-XX:AOTMode=on /usr/bin/rdmabench --version
                /usr/lib/rdmabench/bin/ib_write_bw --version
                systemd-analyze verify --man=no --recursive-errors=no /lib/systemd/system/rdmabench-serve.service
                dpkg --purge --no-triggers rdmabench
                """).with("sh", Packages.endingIn(".deb")).run().assertSucceeded();
        assertThat(outcome.out()).contains("perftest: /usr/bin/ib_write_bw", "rdmabench 0.", "Version: 6.29");
        assertThat(Path.of("/usr/lib/rdmabench")).doesNotExist();
    }
}
