package rdmabench.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import rdmabench.model.RunDocument;
import rdmabench.os.RunException;

/** For {@code scripts/fuzz}: a document or a perftest log is refused with a message, or renders in every format. */
public final class SavedRunFuzzer {
    private SavedRunFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        String text = new String(input, StandardCharsets.UTF_8);
        RunDocument document;
        try {
            document = SavedRun.parse(new BufferedReader(new StringReader(text)));
        } catch (RunException e) {
            assertThat(e.getMessage()).isNotBlank();
            return;
        }
        for (Format format : Format.values()) {
            assertThat(format.render(List.of(new SavedRun("run", document)))).doesNotContain("\033");
        }
    }
}
