package rdmabench.cli.report;

import java.util.List;
import java.util.StringJoiner;
import rdmabench.cli.Console;
import rdmabench.cli.FindingText;
import rdmabench.cli.TextTable;
import rdmabench.model.RunDocument;

/** The verdict, the figures, the findings, then the hosts. */
final class TextReport {
    private TextReport() {}

    static String of(List<SavedRun> runs) {
        StringJoiner text = new StringJoiner("\n\n", "", "\n");
        for (SavedRun run : runs) {
            RunView view = new RunView(run);
            RunDocument document = run.document();
            text.add(Console.printable(document.verdict() + ": " + document.summary()) + "\n"
                    + Console.printable(run.name() + ": " + view.origin()));
            view.overview().forEach(section -> text.add(of(section)));
            view.links().forEach(section -> text.add(of(section)));
            if (!document.findings().isEmpty()) {
                text.add(FindingText.of(document.findings()));
            }
            view.hosts().forEach(section -> text.add(of(section)));
        }
        return text.toString();
    }

    private static String of(RunView.Section section) {
        TextTable facts = new TextTable();
        section.facts().forEach(facts::row);
        TextTable rows = new TextTable().row(section.headings());
        section.rows().forEach(rows::row);
        return (Console.printable(section.title()) + "\n" + facts.toString().indent(2)
                        + rows.toString().indent(2))
                .stripTrailing();
    }
}
