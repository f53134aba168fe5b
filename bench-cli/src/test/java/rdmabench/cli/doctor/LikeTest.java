package rdmabench.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.cli.report.Documents;
import rdmabench.cli.rig.DescribedHost;
import rdmabench.cli.rig.Launch;
import rdmabench.model.Finding;

/** {@code doctor --like}. */
@Tag("ideal")
class LikeTest {
    private static final DescribedHost GOOD = Hosts.of("mlx5_0 mlx5_1 mlx5_2: board = 'A'; driver_version = '25.1'");

    @TempDir
    static Path folder;

    private static String likeGood;

    @BeforeAll
    static void saveTheGoodHost() throws IOException {
        likeGood = like(GOOD);
    }

    private static String like(DescribedHost host) throws IOException {
        Path file = Files.createTempFile(folder, "good", ".json");
        return "--like "
                + Files.writeString(
                        file, Examined.run(host.named("good"), "").outcome().out());
    }

    @Test
    void anEqualHostPasses() throws IOException {
        Examined.run(GOOD, likeGood).assertFinds();
    }

    /** Every port differs in the same way, so nothing on the host itself shows the difference. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            rate = '200 Gb/sec (2X NDR)' | FAIL unlike-good-host | 200 Gb/s (2X NDR), where good has 400 Gb/s (4X NDR)
            pcie = 'Gen5 x8'             | FAIL unlike-good-host | Gen5 x8, where good has Gen5 x16
            mtu = 2048                   | FAIL unlike-good-host | 2048, where good has 4096
            firmware = '2.0'             | WARN other-version    | 2.0, where good has 1.0
            """)
    void aDifferenceIsReportedOnce(String key, String finding, String evidence) throws IOException {
        assertThat(Examined.run(GOOD.plus(key), likeGood)
                        .assertFinds(finding + " mlx5_0:1", finding + " mlx5_1:1", finding + " mlx5_2:1")
                        .text())
                .containsOnlyOnce(evidence);
    }

    @Test
    void anotherDriverWarns() throws IOException {
        Examined.run(GOOD.replacing("25.1", "24.7"), likeGood + " -d mlx5_0")
                .assertFinds("WARN other-version mlx5_0:1");
    }

    @Test
    void aMissingPortFails() throws IOException {
        Examined.run(GOOD.replacing("'mlx5_1', ", ""), likeGood).assertFinds("FAIL missing-port mlx5_1:1");
    }

    @Test
    void afterRenumberingTheMissingCardIsNamedByItsAddress() throws IOException {
        String keys = "board = 'A'; driver_version = '25.1'";
        Examined.run(Hosts.of("mlx5_0:" + keys, "gone: driver = 'vfio-pci'", "mlx5_1:" + keys), likeGood)
                .assertFinds("FAIL missing-port 0000:19:00.0");
    }

    @Test
    void mostCardsDownFailsOnlyAgainstAGoodHost() throws IOException {
        Examined.run(
                        Hosts.of(
                                "mlx5_0: board = 'A'; driver_version = '25.1'",
                                "mlx5_1 mlx5_2: board = 'A'; state = 'Polling'"),
                        likeGood)
                .assertFinds("FAIL port-down mlx5_1:1", "FAIL port-down mlx5_2:1");
    }

    @Test
    void theGoodHostShowsWhatIsByDesign() throws IOException {
        DescribedHost designed = Hosts.of(
                "a b", "slow: rate = '200 Gb/sec (2X NDR)'", "spare: state = 'Polling'", "off: has_device = false");
        assertThat(Examined.run(designed, "").document().findings())
                .filteredOn(Finding::fails)
                .hasSize(3);
        Examined.run(designed, like(designed)).assertFinds();
    }

    /** The file was written by release 0.1.0, which recorded no board IDs. */
    @Test
    void aVersion1DocumentServesAsTheGoodHost() throws IOException {
        String like = "--like " + Launch.ROOT.resolve("bench-cli/src/test/resources/rdmabench/cli/doctor/good-v1.json");
        assertThat(Examined.run(Hosts.of("mlx5_0 mlx5_1: board = 'A'"), like)
                        .document()
                        .findings())
                .noneMatch(Finding::fails);
        assertThat(Examined.run(Hosts.of("mlx5_0: board = 'A'"), like)
                        .document()
                        .summary())
                .startsWith("missing-port on mlx5_1:1");
    }

    @Test
    void aFileThatIsNoGoodHostIsRefused() throws IOException {
        Path file = Files.writeString(folder.resolve("saved.txt"), "PASS: good has 0 faults and 0 warnings");
        Launch.inProcess("doctor --like").with(file).run().assertFailed(3, "it is not JSON", "doctor --json FILE");
        Launch.inProcess("doctor --like").with(Documents.VERSION_1).run().assertFailed(3, "hosts, not one");
        Launch.inProcess("doctor --like").with(file, "--json", file).run().assertFailed(2, "would overwrite");
    }
}
