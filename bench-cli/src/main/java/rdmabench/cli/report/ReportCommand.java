package rdmabench.cli.report;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rdmabench.cli.Console;
import rdmabench.cli.Destination;
import rdmabench.cli.ExitStatus;
import rdmabench.cli.Subcommand;
import rdmabench.model.RunDocument;

/** Renders saved runs. Its status says whether that worked, whatever the runs' verdicts. */
@Command(name = "report", description = "Show saved runs as text, HTML, JUnit XML or CSV.")
public final class ReportCommand implements Subcommand {
    @Parameters(
            arity = "1..*",
            paramLabel = "RUN",
            description = "A file that --json or --out_json wrote, or the saved output of perftest.")
    private List<Path> files = List.of();

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "text, html, junit or csv (default: by the output file's extension, otherwise text).")
    private @Nullable Format format;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Write to this file instead of standard output.")
    private String output = Destination.STANDARD_OUTPUT;

    @Override
    public ExitStatus run(Console console, RunDocument.Builder unused) {
        Destination destination = new Destination(output);
        destination.check();
        destination.protect(files);
        List<SavedRun> runs = SavedRun.readAll(files);
        destination.write((format == null ? Format.ofFile(output) : format).render(runs), console);
        return ExitStatus.PASSED;
    }
}
