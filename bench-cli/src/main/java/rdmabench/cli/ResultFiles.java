package rdmabench.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import rdmabench.document.Json;
import rdmabench.document.RunDocument;

/** The options that save a run's document: a picocli mixin for every measuring command. */
public final class ResultFiles {
    @Option(names = "--json", paramLabel = "FILE", description = "Write the whole run as JSON; - is standard output.")
    private @Nullable String json;

    /**
     * Fails before the run if a file cannot be written.
     *
     * @return where the command prints for people: standard error, if a document takes standard output
     */
    public Console prepare(Console console) {
        if (json == null) {
            return console;
        }
        if (json.equals("-")) {
            return new Console(console.err(), console.err());
        }
        OutputFile.checked(Path.of(json));
        return console;
    }

    /** Writes each file that was asked for, whole or not at all. It takes the command's own console. */
    public void write(RunDocument document, Console console) {
        if ("-".equals(json)) {
            console.println(Json.write(document).stripTrailing());
        } else if (json != null) {
            new OutputFile(Path.of(json)).write(Json.write(document));
        }
    }
}
