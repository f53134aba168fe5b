package rdmabench.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import rdmabench.cli.rig.Launch;
import rdmabench.document.Json;
import rdmabench.model.RunDocument;

/** Result documents for tests. */
public final class Documents {
    /** Stored when version 1 was released. Never edit it: it stands for the files that users have kept. */
    public static final Path VERSION_1 =
            Launch.ROOT.resolve("bench-cli/src/test/resources/rdmabench/cli/report/run-v1.json");

    private Documents() {}

    /** A document that release 0.1.0 wrote: {@code check}, {@code soak}, {@code fabric} or {@code sweep}. */
    public static Path stored(String name) {
        return VERSION_1.resolveSibling("v1/" + name + ".json");
    }

    /** Holds the text against the published schema, which must also name every member, and reads it. */
    public static RunDocument validated(String json) throws IOException {
        String strict = Files.readString(Launch.ROOT.resolve("docs/result.schema.json"))
                .replace("\"required\": [", "\"additionalProperties\": false, \"required\": [");
        assertThat(SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                        .getSchema(strict)
                        .validate(json, InputFormat.JSON))
                .isEmpty();
        return Json.read(json);
    }

    /** A copy of the stored sample, with one text replaced throughout. */
    public static Path edited(Path folder, String old, String replacement) throws IOException {
        String text = Files.readString(VERSION_1);
        assertThat(text).contains(old);
        return Files.writeString(Files.createTempFile(folder, "run", ".json"), text.replace(old, replacement));
    }
}
