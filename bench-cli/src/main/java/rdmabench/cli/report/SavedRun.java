package rdmabench.cli.report;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.CharBuffer;
import java.nio.file.Path;
import java.util.List;
import rdmabench.cli.log.PerftestJson;
import rdmabench.cli.log.PerftestLog;
import rdmabench.document.Json;
import rdmabench.model.RunDocument;
import rdmabench.os.RunException;
import rdmabench.os.TextFile;

/** A run, under the name that a report gives it. */
public record SavedRun(String name, RunDocument document) {
    private static final int MAX_MEBIBYTES = 128;

    /** The start of a file tells its kind. A whole {@code --out_json} file is far shorter. */
    private static final int START_CHARS = 1 << 16;

    /** Reads a result document, perftest's output, or its {@code --out_json} file. */
    public static SavedRun read(Path file) {
        return new SavedRun(file.toString(), TextFile.read(file, MAX_MEBIBYTES, SavedRun::parse));
    }

    public static List<SavedRun> readAll(List<Path> files) {
        return files.parallelStream().map(SavedRun::read).toList();
    }

    static RunDocument parse(BufferedReader text) throws IOException {
        CharBuffer buffer = CharBuffer.allocate(START_CHARS);
        text.mark(START_CHARS + 1);
        int count = 0;
        while (buffer.hasRemaining() && count >= 0) {
            count = text.read(buffer);
        }
        text.reset();
        String start = buffer.flip().toString().strip();
        if (start.isEmpty() && count < 0) {
            throw new RunException("it is empty");
        }
        if (!start.startsWith("{")) {
            return PerftestLog.read(text);
        }
        return count < 0 && PerftestJson.recognises(start) ? PerftestJson.read(start) : Json.read(text);
    }
}
