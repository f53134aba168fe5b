package rdmabench.cli.compare;

import static rdmabench.spec.InvalidSpecException.require;

import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rdmabench.cli.Console;
import rdmabench.cli.ExitStatus;
import rdmabench.cli.Subcommand;
import rdmabench.cli.TextTable;
import rdmabench.cli.report.SavedRun;
import rdmabench.cli.report.Wording;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;
import rdmabench.os.RunException;

/** Fails when a run is slower than its baseline. */
@Command(name = "compare", description = "Set two runs side by side, and fail on a regression")
public final class CompareCommand implements Subcommand {
    @Parameters(
            index = "0",
            paramLabel = "BASE",
            description = "The baseline: a file that --json wrote, or the saved output of perftest.")
    private String baseFile = "";

    @Parameters(index = "1", paramLabel = "NEW", description = "The run to judge, in either form.")
    private String newFile = "";

    @Option(
            names = "--tolerance",
            paramLabel = "PERCENT",
            description = "How much worse a bandwidth or a median latency may be (5).")
    private String tolerance = "5";

    @Override
    public ExitStatus run(Console console, RunDocument.Builder unused) {
        require(
                tolerance.matches("\\d{1,2}(\\.\\d+)?%?"),
                "--tolerance must be a percentage under 100, such as 5 or 2.5, not " + tolerance);
        String percent = tolerance.replace("%", "");
        RunDocument base = SavedRun.read(Path.of(baseFile)).document();
        RunDocument latest = SavedRun.read(Path.of(newFile)).document();
        Comparison comparison = new Comparison(base, latest);
        boolean unfinished = latest.verdict() == Verdict.ERROR;
        if (comparison.pairs().isEmpty()) {
            throw new RunException("the runs have nothing in common: " + baseFile + " has " + contents(base) + ", and "
                    + newFile + " has " + contents(latest));
        }
        double share = Double.parseDouble(percent) / 100;
        long regressions = comparison.pairs().stream()
                .filter(pair -> pair.isRegression(share))
                .count();
        // A link that broke has lost its worst figures, so those that are left prove nothing.
        boolean failed =
                latest.verdict() == Verdict.FAIL && (base.verdict() != Verdict.FAIL || comparison.onlyInBase() > 0);
        Verdict verdict = regressions > 0 || failed ? Verdict.FAIL : unfinished ? Verdict.ERROR : Verdict.PASS;
        console.println(verdict + ": "
                + (verdict == Verdict.ERROR
                        ? "the new run did not finish"
                        : (failed ? "the new run failed; " : "") + regressions + " of "
                                + comparison.pairs().size() + " figures worse by more than " + percent + "%"));
        if (latest.verdict() != Verdict.PASS) {
            console.println(
                    "The new run's own verdict is " + latest.verdict() + ": " + Console.printable(latest.summary()));
        }
        TextTable figures = new TextTable().row("Test", "Direction", "Size", "Base", "New", "Change");
        comparison.pairs().forEach(pair -> figures.row(pair.row(share)));
        console.println("\n" + figures + "\n");
        if (comparison.onlyInBase() + comparison.onlyInNew() > 0) {
            console.println("Not compared: " + comparison.onlyInBase() + " only in the base, " + comparison.onlyInNew()
                    + " only in the new run.");
        }
        List<List<String>> differences = new SetupDifferences(base, latest).of(comparison.pairs());
        TextTable setup = new TextTable().row("Set-up", "Base", "New");
        differences.forEach(setup::row);
        console.println(
                differences.isEmpty() ? "The set-up is the same, as far as both runs record it." : setup.toString());
        return ExitStatus.of(verdict);
    }

    private static String contents(RunDocument run) {
        List<String> all = run.links().stream()
                .flatMap(link -> link.measurements().stream()
                        .map(each -> Wording.test(each) + " at " + Wording.size(each.sizeBytes()) + " ("
                                + Wording.direction(link, each.flow()) + ")"))
                .toList();
        return all.isEmpty()
                ? "no measurement"
                : all.getFirst() + (all.size() > 1 ? " and " + (all.size() - 1) + " more" : "");
    }
}
