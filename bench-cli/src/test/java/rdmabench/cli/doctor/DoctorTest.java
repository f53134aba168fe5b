package rdmabench.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rdmabench.cli.report.Documents;
import rdmabench.cli.rig.DescribedHost;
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

    @Test
    void itOpensWithTheVerdictAndEndsWithTheReason() {
        Outcome outcome =
                DescribedHost.fromLab("two-rails-down").installed("doctor").run();
        assertThat(outcome.status()).isOne();
        List<String> lines = outcome.out().lines().toList();
        assertThat(lines)
                .hasSizeLessThan(30)
                .filteredOn(line -> line.startsWith("mlx5_"))
                .hasSize(8);
        assertThat(lines.getFirst()).startsWith("FAIL: node1 has 2 faults");
        assertThat(lines.getLast()).isEqualTo("FAIL: port-down on mlx5_3:1, mlx5_6:1: the port is down");
        assertThat(outcome.out())
                .containsOnlyOnce("[port-down]")
                .contains("use --like")
                .doesNotContain("firmware");
    }

    @Test
    void theLastLineStaysShortOnAHostWithManyFaults() {
        Outcome outcome = Hosts.of("a b c d e f g h: rate = '100 Gb/sec (1X NDR)'", "i: state = 'Polling'")
                .installed("doctor")
                .run();
        assertThat(outcome.out())
                .endsWith(
                        "\nFAIL: narrow-link on a:1, b:1, c:1, d:1 and 4 more: the link trained on one lane; also port-down\n");
    }

    @Test
    void onlyNamedPortsAreJudgedAndEachMustWork() throws IOException {
        DescribedHost host = DescribedHost.fromLab("two-rails-down");
        assertThat(Examined.run(host, "-d mlx5_0,mlx5_1:1").assertFinds().text())
                .contains("(2 active, 6 left out)");
        Examined.run(host, "-d mlx5_0,mlx5_3,mlx5_9")
                .assertFinds("FAIL port-down mlx5_3:1", "FAIL missing-port mlx5_9");
        Examined.run(DescribedHost.fromLab("hgx-b200"), "-d mlx5_0").assertFinds("FAIL no-device");
        Launch.inProcess("doctor -d mlx5_0:x").run().assertFailed(2, "is not DEV or DEV:PORT");
    }
}
