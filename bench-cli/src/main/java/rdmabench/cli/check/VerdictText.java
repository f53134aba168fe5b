package rdmabench.cli.check;

import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import rdmabench.cli.Console;
import rdmabench.cli.FindingText;
import rdmabench.cli.report.Wording;
import rdmabench.diagnosis.Figures;
import rdmabench.diagnosis.Judge;
import rdmabench.model.Finding;
import rdmabench.model.LinkResult;
import rdmabench.model.RunDocument;
import rdmabench.model.RunEvent;
import rdmabench.model.Verdict;

/** A run between two hosts, on one screen: the verdict, the figures, then the findings. */
public final class VerdictText {
    private static final int SHOWN_EVENTS = 10;

    private VerdictText() {}

    /** The verdict and its reason, in colour on a terminal. */
    public static String headline(RunDocument run, Console console) {
        boolean colour = ProgressLine.isTerminal(console.out()) && System.getenv("NO_COLOR") == null;
        String word = run.verdict().name();
        String paint = run.verdict() == Verdict.PASS ? "\033[1;32m" : "\033[1;31m";
        return (colour ? paint + word + "\033[0m" : word) + ": " + Console.printable(run.summary());
    }

    static String of(RunDocument run, Console console) {
        List<String> parts = new ArrayList<>(List.of(headline(run, console)));
        if (run.links().size() == 1) {
            parts.addAll(ofOneLink(run.links().getFirst()));
        } else if (!run.links().isEmpty()) {
            parts.add(commonSettings(run.links()));
            parts.add("\n" + LinkTables.ofSeveral(run));
            parts.add(bitErrors(run.links()));
        }
        run.events().stream().limit(SHOWN_EVENTS).forEach(event -> parts.add(Console.printable(describe(event))));
        if (run.events().size() > SHOWN_EVENTS) {
            parts.add((run.events().size() - SHOWN_EVENTS) + " more events are in the --json document");
        }
        List<Finding> serious = run.findings().stream()
                .filter(finding -> finding.severity() != Finding.Severity.INFO)
                .toList();
        if (!serious.isEmpty()) {
            parts.add("\n" + FindingText.of(serious));
        }
        parts.addAll(notes(run.findings()));
        return String.join("\n", parts);
    }

    private static String describe(LinkResult.Endurance soak) {
        return "Worst interval " + Figures.gbps(soak.worstIntervalGbps()) + "; longest stall "
                + Math.round(soak.longestStallSeconds() * 1e3) + " ms; " + Figures.of(soak.verifiedBytes() / 1e9)
                + " GB verified; " + soak.reconnections() + " reconnections";
    }

    private static List<String> ofOneLink(LinkResult link) {
        List<String> parts = new ArrayList<>();
        parts.add(Console.printable("Link: " + link.a() + " to " + link.b()));
        parts.add(commonSettings(List.of(link)));
        link.ceiling()
                .ifPresent(ceiling -> parts.add(Console.printable(
                        "Expected " + Figures.gbps(ceiling.gbps()) + ", the " + Judge.nameOf(ceiling))));
        if (!link.measurements().isEmpty()) {
            parts.add("\n" + LinkTables.ofOne(link));
            link.endurance().ifPresent(endurance -> parts.add(describe(endurance)));
            parts.add(bitErrors(List.of(link)));
        }
        return parts;
    }

    private static String commonSettings(List<LinkResult> links) {
        return Console.printable(links.getFirst().settings().entrySet().stream()
                .filter(setting -> links.stream()
                        .allMatch(link -> link.settings().entrySet().contains(setting)))
                .map(setting -> setting.getKey() + ": " + setting.getValue())
                .collect(Collectors.joining("; ")));
    }

    private static String bitErrors(List<LinkResult> links) {
        if (links.stream().anyMatch(link -> link.bitErrorRate().isEmpty())) {
            return "Bit error rate: not measured (it needs error counters on both ports, and a run with no errors)";
        }
        return String.format(
                Locale.ROOT,
                "Bit error rate: under %.1e%s, with 95%% confidence",
                links.stream()
                        .mapToDouble(link -> link.bitErrorRate().orElseThrow())
                        .max()
                        .orElseThrow(),
                links.size() > 1 ? " on every link" : "");
    }

    static String describe(RunEvent event) {
        return event.time().truncatedTo(ChronoUnit.MILLIS) + " " + event.where() + ": " + Wording.words(event.kind())
                + (event.detail().isEmpty() ? "" : ": " + event.detail());
    }

    /** A finding that is only worth knowing takes one line, however many ports it holds for. */
    public static List<String> notes(List<Finding> findings) {
        return FindingText.groups(findings.stream()
                        .filter(finding -> finding.severity() == Finding.Severity.INFO)
                        .toList())
                .stream()
                .map(group -> FindingText.lines(group).getFirst())
                .toList();
    }
}
