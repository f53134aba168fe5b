package rdmabench.cli.report;

import java.nio.file.Path;
import rdmabench.document.Json;
import rdmabench.model.RunDocument;
import rdmabench.os.RunException;
import rdmabench.os.TextFile;

/** A run, under the name that a report gives it. */
public record SavedRun(String name, RunDocument document) {
    private static final int MAX_MEBIBYTES = 128;

    /** Reads a result document, or perftest's text. */
    public static SavedRun read(Path file) {
        String text = TextFile.read(file, MAX_MEBIBYTES).stripLeading();
        try {
            return new SavedRun(file.toString(), parse(text));
        } catch (RunException e) {
            throw TextFile.unreadable(file, String.valueOf(e.getMessage()));
        }
    }

    private static RunDocument parse(String text) {
        if (text.isEmpty()) {
            throw new RunException("it is empty");
        }

        return text.startsWith("{") ? Json.read(text) : PerftestLog.parse(text);
    }
}
