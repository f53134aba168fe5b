package rdmabench.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rdmabench.cli.report.Documents;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.model.Fault;
import rdmabench.model.Finding;

@Tag("ideal")
class DoctorTest {
    @Test
    void itWorksWithNoSysfs() {
        assertThat(Launch.installed("doctor --verbose")
                        .nic("LINK=roce ACTIVE_SPEED=32 MTU=1024")
                        .run()
                        .assertSucceeded()
                        .out())
                .containsPattern("rate +100 Gb/s")
                .containsPattern("PCIe +unknown")
                .containsPattern("GID 9 +198.18.[\\d.]+ \\(RoCE v2, IPv4")
                .contains("[small-mtu]", "PASS: 2 ports (2 active); warnings: small-mtu");
    }

    @Test
    void aFaultFailsItAndIsInItsDocument() throws IOException {
        Outcome outcome =
                Launch.installed("doctor --json -").nic("PORT_STATE=INIT").run().assertFailed(1, "opensm");
        assertThat(Documents.validated(outcome.out()).findings())
                .filteredOn(Finding::fails)
                .hasSize(2)
                .allMatch(Fault.NO_SUBNET_MANAGER::is);
    }

    @Test
    void itSaysWhenLibibverbsIsMissing(@TempDir Path libraries) throws IOException {
        // The loader gives up at the first file of that name.
        Files.createFile(libraries.resolve("libibverbs.so.1"));
        Outcome outcome = Launch.installed("doctor --verbose")
                .env("LD_LIBRARY_PATH", libraries)
                .env("LD_PRELOAD", "")
                .run();
        assertThat(outcome.status()).isOne();
        assertThat(outcome.out()).contains("[no-verbs]", "locked memory");
    }
}
