package rdmabench.cli.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import rdmabench.cli.FindingText;
import rdmabench.model.Check;
import rdmabench.model.ComparedFigure;
import rdmabench.model.LinkResult;
import rdmabench.model.RunDocument;

/** A suite for each run and a case for each check. One more case holds the verdict, so that a bad run never looks green. */
final class JunitReport {
    /** The outcome is JUnit's element, {@code failure}, {@code error} or {@code skipped}, or blank for a pass. */
    record Case(String name, String outcome, String message, List<String> body) {}

    record Suite(
            String name,
            String command,
            double seconds,
            List<Case> cases,
            int tests,
            long failures,
            long errors,
            long skips) {}

    private JunitReport() {}

    static String of(List<SavedRun> runs) {
        return Templates.fill(
                "junit.xml",
                Map.of("suites", runs.stream().map(JunitReport::suite).toList()));
    }

    private static Suite suite(SavedRun run) {
        RunDocument document = run.document();
        List<Case> cases = new ArrayList<>();
        String outcome = switch (document.verdict()) {
            case PASS -> "";
            case FAIL -> "failure";
            case ERROR -> "error";
        };
        cases.add(new Case(
                "verdict",
                outcome,
                document.summary(),
                Stream.concat(
                                Stream.of(document.summary()),
                                document.findings().stream().flatMap(finding -> FindingText.lines(finding).stream()))
                        .toList()));
        document.checks().forEach(check -> cases.add(caseOf(check)));
        document.comparisons().forEach(figure -> cases.add(caseOf(figure)));
        if (document.checks().isEmpty()) {
            for (LinkResult link : document.links()) {
                link.measurements().stream()
                        .map(each -> Wording.row(link, each))
                        .forEach(row -> cases.add(
                                new Case(String.join(", ", row.subList(0, 3)), "", "", row.subList(3, row.size()))));
            }
        }
        return new Suite(
                run.name(),
                document.run().name(),
                document.run().seconds().orElse(0),
                cases,
                cases.size(),
                count(cases, "failure"),
                count(cases, "error"),
                count(cases, "skipped"));
    }

    private static Case caseOf(Check check) {
        String outcome = switch (check.status()) {
            case PASS, WARN -> "";
            case FAIL -> "failure";
            case SKIPPED -> "skipped";
        };
        return new Case(check.name(), outcome, check.detail(), List.of(check.status() + ": " + check.detail()));
    }

    private static Case caseOf(ComparedFigure figure) {
        String outcome = figure.outcome().fails()
                ? "failure"
                : figure.outcome() == ComparedFigure.Outcome.NOT_COMPARED ? "skipped" : "";
        String message = Wording.words(figure.outcome()) + ": " + ComparisonTable.detail(figure);
        return new Case(ComparisonTable.name(figure), outcome, message, List.of(message));
    }

    private static long count(List<Case> cases, String outcome) {
        return cases.stream().filter(each -> each.outcome().equals(outcome)).count();
    }
}
