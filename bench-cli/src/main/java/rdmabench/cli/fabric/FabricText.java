package rdmabench.cli.fabric;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import rdmabench.cli.Console;
import rdmabench.cli.FindingText;
import rdmabench.cli.TextTable;
import rdmabench.cli.check.VerdictText;
import rdmabench.model.Check;
import rdmabench.model.Finding;
import rdmabench.model.RunDocument;

/** A fabric test for a terminal: the verdict, what was tested, then the findings, the most severe first. */
final class FabricText {
    private static final int SHOWN_FINDINGS = 20;
    private static final int LONGEST_LINE = 600;

    private FabricText() {}

    static String of(RunDocument run, Console console) {
        List<String> parts = new ArrayList<>(List.of(VerdictText.headline(run, console)));
        Map<Boolean, List<Check>> ofHosts = run.checks().stream()
                .collect(Collectors.partitioningBy(check -> check.host().isPresent()));
        Map<Check.Status, Long> hosts = ofHosts.getOrDefault(true, List.of()).stream()
                .collect(Collectors.groupingBy(Check::status, TreeMap::new, Collectors.counting()));
        if (!hosts.isEmpty()) {
            TextTable table = new TextTable()
                    .row(
                            "hosts",
                            hosts.entrySet().stream()
                                    .map(count -> count.getValue() + " " + word(count.getKey()))
                                    .collect(Collectors.joining(", ")));
            ofHosts.getOrDefault(false, List.of()).reversed().forEach(check -> table.row(check.name(), check.detail()));
            parts.add(table.toString());
        }
        List<List<Finding>> serious = FindingText.groups(run.findings().stream()
                .filter(finding -> finding.severity() != Finding.Severity.INFO)
                .toList());
        if (!serious.isEmpty()) {
            parts.add("");
            serious.stream()
                    .limit(SHOWN_FINDINGS)
                    .flatMap(group -> FindingText.lines(group).stream())
                    .forEach(line ->
                            parts.add(line.length() > LONGEST_LINE ? line.substring(0, LONGEST_LINE) + "..." : line));
        }
        if (serious.size() > SHOWN_FINDINGS) {
            parts.add((serious.size() - SHOWN_FINDINGS) + " more findings are in the --json and --html reports");
        }
        parts.addAll(VerdictText.notes(run.findings()));
        return String.join("\n", parts);
    }

    private static String word(Check.Status status) {
        return switch (status) {
            case PASS -> "good";
            case WARN -> "good with warnings";
            case FAIL -> "bad or lost";
            case SKIPPED -> "not proved";
        };
    }
}
