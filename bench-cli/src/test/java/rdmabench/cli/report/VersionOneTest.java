package rdmabench.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.Launch;
import rdmabench.document.Json;
import rdmabench.model.ComparedFigure;
import rdmabench.model.Measurement;
import rdmabench.model.RunDocument;
import rdmabench.model.RunEvent;
import tools.jackson.databind.JsonNode;

/** Documents that release 0.1.0 wrote on the ideal NIC. Never edit them: they stand for the files that users have kept. */
class VersionOneTest {
    private static final Pattern PORT_CELL = Pattern.compile("<td class=\"(\\w+)\" title=\"[^\"]*\">(\\w+)");

    private static String report(String name, String format) {
        return Launch.inProcess("report --format " + format)
                .with(Documents.stored(name))
                .run()
                .assertSucceeded()
                .out();
    }

    @ParameterizedTest
    @CsvSource({"check,CHECK,13", "soak,SOAK,3", "fabric,FABRIC,12", "sweep,PERFTEST,23"})
    void opensWholeAndServesAsABaseline(String name, RunDocument.Kind kind, int figures, @TempDir Path folder)
            throws IOException {
        String old = Files.readString(Documents.stored(name));
        RunDocument run = Documents.validated(old);
        String rewritten = Json.write(run);
        assertThat(run.kind()).isEqualTo(kind);
        assertThat(Documents.validated(rewritten)).isEqualTo(run);
        assertHolds(Json.MAPPER.readTree(rewritten), Json.MAPPER.readTree(old), "");
        assertThat(Launch.inProcess("compare")
                        .with(Documents.stored(name), Files.writeString(folder.resolve("new.json"), rewritten))
                        .run()
                        .assertSucceeded()
                        .out())
                .startsWith("PASS: 0 of " + figures + " figures regressed");
    }

    /** Every member of the old document is still written, with its value. The rail and failures have left the settings. */
    private static void assertHolds(JsonNode now, JsonNode old, String path) {
        if (old.isObject()) {
            old.forEachEntry((name, value) -> assertHolds(now.path(name), value, path + "." + name));
        } else if (old.isArray()) {
            assertThat(now.size()).as(path).isEqualTo(old.size());
            for (int i = 0; i < old.size(); i++) {
                assertHolds(now.path(i), old.get(i), path);
            }
        } else if (old.isNumber()) {
            assertThat(now.doubleValue()).as(path).isEqualTo(old.doubleValue());
        } else if (!path.matches("\\.links\\.settings\\.(rail|failure .*)")) {
            assertThat(now).as(path).isEqualTo(old);
        }
    }

    /** The expected cells and squares are those of the page that release 0.1.0 made. */
    @Test
    void aFabricKeepsItsHeatMaps() {
        String page = report("fabric", "html");
        assertThat(PORT_CELL.matcher(page).results().map(cell -> cell.group(2)))
                .containsExactly("95", "92", "96", "93", "37", "91", "91", "95", "x", "96");
        assertThat(page)
                .contains(
                        "Rail ideal0:1",
                        "<path class=\"shade4\" d=\"M3 2h1v1h-1zM4 2h1v1h-1z\"/>",
                        "<path class=\"failed\" d=\"M1 4h1v1h-1zM2 4h1v1h-1z");
    }

    @Test
    void variantsBecomePurposes() {
        assertThat(Stream.of("fabric", "soak")
                        .flatMap(name -> SavedRun.read(Documents.stored(name)).document().links().stream())
                        .flatMap(link -> link.measurements().stream())
                        .map(Measurement::purpose))
                .containsOnly(
                        Measurement.Purpose.FIRST_TRY,
                        Measurement.Purpose.RETEST,
                        Measurement.Purpose.RETEST_ALONE,
                        Measurement.Purpose.INCAST,
                        Measurement.Purpose.VERIFIED,
                        Measurement.Purpose.UNDER_LOAD);
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                RunEvent.Kind.class,
                RunDocument.Kind.class,
                Measurement.Verb.class,
                Measurement.Protocol.class,
                Measurement.Purpose.class,
                Measurement.Limit.class,
                ComparedFigure.Unit.class,
                ComparedFigure.Outcome.class
            })
    void theSchemaListsEveryConstant(Class<?> type) throws IOException {
        JsonNode constants = Json.MAPPER.valueToTree(type.getEnumConstants());
        assertThat(Json.MAPPER
                        .readTree(Files.readString(Launch.ROOT.resolve("docs/result.schema.json")))
                        .findValues("enum"))
                .anyMatch(listed -> listed.values().containsAll(constants.values()));
    }
}
