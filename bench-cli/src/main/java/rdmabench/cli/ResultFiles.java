package rdmabench.cli;

import static rdmabench.spec.InvalidSpecException.require;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import rdmabench.cli.report.Format;
import rdmabench.cli.report.SavedRun;
import rdmabench.document.Json;
import rdmabench.model.RunDocument;

/** The options that save a run's document: a picocli mixin for every measuring command. */
public final class ResultFiles {
    @Option(names = "--json", paramLabel = "FILE", description = "Write the whole run as JSON; - is standard output.")
    private @Nullable String json;

    @Option(names = "--html", paramLabel = "FILE", description = "Write a report that opens offline in a browser.")
    private @Nullable String html;

    @Option(names = "--junit", paramLabel = "FILE", description = "Write JUnit XML, with a case for each check.")
    private @Nullable String junit;

    /**
     * Fails before the run if a file cannot be written.
     *
     * @return where the command prints for people: standard error, if a document takes standard output
     */
    public Console prepare(Console console) {
        List<Destination> all = destinations();
        require(
                all.stream().allMatch(one -> all.stream().filter(one::isSameAs).count() == 1),
                "--json, --html and --junit each need a file of their own");
        all.forEach(Destination::check);
        return all.stream().anyMatch(Destination::isStandardOutput)
                ? new Console(console.err(), console.err())
                : console;
    }

    /** Refuses to overwrite a file that the command reads. */
    public void protect(List<Path> inputs) {
        destinations().forEach(destination -> destination.protect(inputs));
    }

    private List<Destination> destinations() {
        return Stream.of(json, html, junit)
                .filter(Objects::nonNull)
                .map(Destination::new)
                .toList();
    }

    /** Writes each file that was asked for, whole or not at all. It takes the command's own console. */
    public void write(RunDocument document, Console console) {
        if (json != null) {
            new Destination(json).write(Json.write(document), console);
        }
        List<SavedRun> runs = List.of(new SavedRun(document.run().name(), document));
        if (junit != null) {
            new Destination(junit).write(Format.JUNIT.render(runs), console);
        }
        if (html != null) {
            new Destination(html).write(Format.HTML.render(runs), console);
        }
    }
}
