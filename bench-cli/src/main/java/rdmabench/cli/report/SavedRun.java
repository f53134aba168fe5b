package rdmabench.cli.report;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import rdmabench.document.Json;
import rdmabench.document.RunDocument;
import rdmabench.os.Failures;
import rdmabench.os.RunException;

/** A run, under the name that a report gives it. */
public record SavedRun(String name, RunDocument document) {
    private static final int MAX_MEBIBYTES = 128;

    /** Reads a result document, or perftest's text. */
    public static SavedRun read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_MEBIBYTES << 20);
            if (in.read() >= 0) {
                throw new RunException("it is larger than " + MAX_MEBIBYTES + " MiB");
            }
            return new SavedRun(
                    file.toString(),
                    parse(new String(bytes, StandardCharsets.UTF_8)
                            .replace("\uFEFF", "")
                            .stripLeading()));
        } catch (IOException e) {
            throw new RunException("cannot read " + file + ": " + Failures.causeOf(e), e);
        } catch (RunException e) {
            throw new RunException("cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    private static RunDocument parse(String text) {
        if (text.isEmpty()) {
            throw new RunException("it is empty");
        }
        if (text.lastIndexOf('\0', 100) >= 0) {
            throw new RunException("it is binary, compressed or UTF-16; save it as UTF-8 text");
        }
        return text.startsWith("{") ? Json.read(text) : PerftestLog.parse(text);
    }
}
