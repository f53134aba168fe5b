package rdmabench.cli.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.cli.report.Documents;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;

class CompareTest {
    @TempDir
    Path folder;

    private Outcome compare(String old, String replacement, String options) throws IOException {
        return Launch.inProcess("compare " + options)
                .with(Documents.VERSION_1, Documents.edited(folder, old, replacement))
                .run();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"gbps\": 390.0|\"gbps\": 351.0|''|1",
                "\"gbps\": 390.0|\"gbps\": 351.0|--tolerance 11%|0",
                "\"gbps\": 390.0|\"gbps\": 375.0|''|0",
                "\"gbps\": 390.0|\"gbps\": 450.0|''|0",
                "\"us\": 1.125|\"us\": 1.24|''|1",
                "\"us\": 1.125|\"us\": 1.0|''|0",
                "node2|elsewhere|''|0",
                "\"verdict\": \"fail\"|\"verdict\": \"error\"|''|3"
            })
    void onlyAChangeForTheWorseBeyondTheToleranceFails(String old, String replacement, String options, int status)
            throws IOException {
        Outcome outcome = compare(old, replacement, options);
        assertThat(outcome.status()).as("%s", outcome).isEqualTo(status);
        assertThat(outcome.out().lines().filter(line -> line.contains("REGRESSION")))
                .hasSize(status == 1 ? 1 : 0);
    }

    @Test
    void differencesInTheSetUpAreShown() throws IOException {
        assertThat(compare("28.39.1002", "28.43.2026", "").assertSucceeded().out())
                .containsPattern("node2 mlx5_0:1 firmware +28.39.1002 +28.43.2026");
    }

    @Test
    void runsWithNothingInCommonAreAnError() throws IOException {
        compare("\"rc\"", "\"uc\"", "").assertFailed(3, "nothing in common", "(UC)");
        compare("node2", "node3", "--tolerance NaN").assertFailed(2, "--tolerance");
    }

    @Test
    void aNewRunThatFailedDoesNotPass() throws IOException {
        Outcome outcome = Launch.inProcess("compare")
                .with(Documents.edited(folder, "\"verdict\": \"fail\"", "\"verdict\": \"pass\""), Documents.VERSION_1)
                .run();
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.out()).startsWith("FAIL: the new run failed");
    }
}
