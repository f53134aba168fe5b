package rdmabench.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import rdmabench.document.Json;
import rdmabench.model.RunDocument;
import rdmabench.os.RunException;

/** For {@code scripts/fuzz}: a document or a perftest log is refused with a message, or renders in every format. */
public final class SavedRunFuzzer {
    private SavedRunFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String text = new String(input, StandardCharsets.UTF_8);
        RunDocument document;
        try {
            document = text.startsWith("{") ? Json.read(text) : PerftestLog.parse(text);
        } catch (RunException e) {
            assertThat(e.getMessage()).isNotBlank();
            return;
        }
        for (Format format : Format.values()) {
            assertThat(format.render(List.of(new SavedRun("run", document)))).doesNotContain("\033");
        }
    }
}
