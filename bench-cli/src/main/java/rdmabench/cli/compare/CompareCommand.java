package rdmabench.cli.compare;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rdmabench.cli.Console;
import rdmabench.cli.ExitStatus;
import rdmabench.cli.FindingText;
import rdmabench.cli.ResultFiles;
import rdmabench.cli.Subcommand;
import rdmabench.cli.TextTable;
import rdmabench.cli.report.ComparisonTable;
import rdmabench.cli.report.SavedRun;
import rdmabench.model.ComparedFigure;
import rdmabench.model.Finding;
import rdmabench.model.PortRef;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;
import rdmabench.os.RunException;

/** Fails when a run is slower than its baseline, or lacks a figure that the baseline has. */
@Command(
        name = "compare",
        description = "Compare a run with its baseline, and fail on a regression.",
        footer = "%nExit status: 0 passed, 1 worse than the baseline, 2 wrong usage, 3 could not compare.")
public final class CompareCommand implements Subcommand {
    private static final int MOST_ROWS = 100;
    private static final int MOST_FINDINGS = 8;

    @Parameters(
            arity = "2..*",
            paramLabel = "BASE... NEW",
            hideParamSyntax = true,
            description = "One or more baselines, then the run to judge. Each is a file that --json or --out_json"
                    + " wrote, or the saved output of perftest.")
    private List<Path> files = List.of();

    @Mixin
    private Tolerances tolerances = new Tolerances();

    @Option(names = "--only-common", description = "Do not fail because the new run lacks a figure of the baseline.")
    private boolean onlyCommon;

    @Mixin
    private ResultFiles results = new ResultFiles();

    @Override
    public ExitStatus run(Console console, RunDocument.Builder builder) {
        results.protect(files);
        Console text = results.prepare(console);
        List<RunDocument> runs =
                SavedRun.readAll(files).stream().map(SavedRun::document).toList();
        List<Match> matches = Matching.of(runs);
        Comparison comparison = new Comparison(tolerances, onlyCommon, softwarePorts(runs));
        Outcomes outcomes = new Outcomes(
                runs.subList(0, runs.size() - 1),
                runs.getLast(),
                matches.stream().map(comparison::judge).toList());
        builder.comparisons(outcomes.figures());
        RunDocument document = builder.build(outcomes.verdict(), outcomes.summary(), false);
        results.write(document, console);
        if (outcomes.compared() == 0 && document.verdict() == Verdict.ERROR) {
            throw new RunException(document.summary());
        }
        text.printDocument(String.join(
                "\n\n", headline(document, runs), table(outcomes), setup(SetupDifferences.of(runs, matches))));
        return ExitStatus.of(document.verdict());
    }

    private static Set<PortRef> softwarePorts(List<RunDocument> runs) {
        return runs.stream()
                .flatMap(run -> SetupDifferences.ends(run).values().stream())
                .filter(end -> end.adapter().software())
                .map(PortRef::of)
                .collect(Collectors.toSet());
    }

    private String headline(RunDocument document, List<RunDocument> runs) {
        List<String> lines = new ArrayList<>(List.of(document.verdict() + ": " + document.summary()));
        for (int i = 0; i < runs.size(); i++) {
            RunDocument run = runs.get(i);
            if (run.verdict() != Verdict.PASS) {
                lines.add("The verdict of " + files.get(i) + " is " + run.verdict() + ": " + run.summary());
            }
        }
        return lines.stream().map(Console::printable).collect(Collectors.joining("\n"));
    }

    private static String table(Outcomes outcomes) {
        TextTable table = new TextTable().row(ComparisonTable.HEADINGS);
        ComparisonTable.rows(outcomes.figures(), MOST_ROWS).forEach(table::row);
        StringJoiner text = new StringJoiner("\n").add(table.toString());
        if (outcomes.figures().size() > MOST_ROWS) {
            text.add("These are the worst " + MOST_ROWS + " of "
                    + outcomes.figures().size() + " figures. --json has them all.");
        }
        if (outcomes.count(ComparedFigure.Outcome.MISSING) > 0) {
            text.add("\nA MISSING figure was not measured in the new run, so it is not known to be good.")
                    .add("Repeat the run, or give --only-common to judge only the figures that both runs have.");
            // The findings may explain a missing figure, for example by a busy CPU.
            FindingText.groups(outcomes.latest().findings()).stream()
                    .filter(group -> group.getFirst().severity() != Finding.Severity.INFO)
                    .limit(MOST_FINDINGS)
                    .forEach(group -> text.add(
                            "The new run reports: " + FindingText.lines(group).getFirst()));
        }
        return text.toString();
    }

    private static String setup(List<List<String>> differences) {
        TextTable table = new TextTable().row("Set-up", "Baseline", "New", "Where");
        differences.forEach(table::row);
        return differences.isEmpty() ? "The set-up is the same, as far as the runs record it." : table.toString();
    }
}
