package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Rig;

/**
 * Compares both ends' output, and the client's JSON file, with what perftest 6.29 gave for the same commands on the same
 * ideal NIC. Only what changes from run to run is masked; a figure keeps its decimals and its column.
 */
@Tag("ideal")
class GoldenOutputTest {
    private static final String NIC = "VENDOR_ID=0x2c9 PART_ID=4129 PORTS=2 LINK=roce";
    private static final Pattern FIGURE = Pattern.compile("(\\d+\\.(\\d+))(?=[\\s,])( *)");
    private static final int COLUMN_WIDTH = 7;

    @TempDir
    Path folder;

    @TestFactory
    Stream<DynamicTest> matchesPerftest() {
        return Stream.of(Resources.read("perftest-6.29.txt").split("(?m)^=== (?=ib_)"))
                .skip(1)
                .map(run -> {
                    String[] parts = run.split("\n", 2);
                    return dynamicTest(
                            parts[0],
                            () -> assertThat(masked(parts[0], transcript(parts[0])))
                                    .isEqualTo(masked(parts[0], parts[1])));
                });
    }

    private String transcript(String line) throws IOException {
        Path json = Files.createTempDirectory(folder, "run").resolve("client.json");
        Launch launch = Launch.installed(line).nic(NIC);
        Rig.Pair pair = Rig.IDEAL
                .run(
                        launch.with("--out_json_file", folder.resolve("server.json")),
                        launch.with("--out_json_file", json))
                .assertSucceeded();
        return pair.server().out() + "=== client\n" + pair.client().out()
                + (Files.exists(json) ? "=== file\n" + Files.readString(json) : "");
    }

    private static String masked(String line, String transcript) {
        String text = transcript
                .replaceAll("(?m)^ NUMA node .*\n", "")
                .replace("\n \"", "\n\"")
                .replaceAll("(QPN|PSN|RKey|VAddr|SRQn) 0x\\p{XDigit}+", "$1 HEX")
                .replaceAll("(?m)^ GID: [\\d:]+$", " GID: BYTES")
                .replaceAll("(?m)(^\\d+, [\\d.e+]+\n)+", "SAMPLES\n");
        if (line.contains(" -D ")) {
            text = text.replaceAll("(?m)^( \\d+ +|\"n_iterations\": )\\d+ *", "$1COUNT");
        }
        return FIGURE.matcher(text).replaceAll(figure -> {
            int padding = Math.clamp(
                    COLUMN_WIDTH - figure.group(1).length(), 0, figure.group(3).length());
            return "N." + "n".repeat(figure.group(2).length()) + figure.group(3).substring(padding);
        });
    }
}
