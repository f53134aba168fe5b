package rdmabench.cli;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import rdmabench.model.Finding;
import rdmabench.model.Groups;

/** Findings for a terminal. A finding that holds for many ports is printed once, and names the ports. */
public final class FindingText {
    private static final int MOST_PLACES = 32;
    private static final int MOST_EVIDENCE_LINES = 8;

    private record Kind(String code, Finding.Severity severity, String summary) {}

    private FindingText() {}

    public static String of(Collection<Finding> findings) {
        return groups(findings).stream().flatMap(group -> lines(group).stream()).collect(Collectors.joining("\n"));
    }

    /** The findings that say the same of different ports, in order of first appearance. */
    public static List<List<Finding>> groups(Collection<Finding> findings) {
        return List.copyOf(groupBy(findings, finding -> new Kind(finding.code(), finding.severity(), finding.summary()))
                .values());
    }

    public static List<String> lines(Finding finding) {
        return lines(List.of(finding));
    }

    /** For one of the {@link #groups}: what is wrong and where, then the evidence, then the fix. */
    public static List<String> lines(List<Finding> group) {
        Finding first = group.getFirst();
        List<String> lines = new ArrayList<>();
        lines.add(first.severity() + "  " + places(group) + ": " + first.summary() + " [" + first.code() + "]");
        Map<String, List<Finding>> byEvidence = groupBy(group, Finding::evidence);
        byEvidence.entrySet().stream()
                .filter(entry -> !entry.getKey().isBlank())
                .limit(MOST_EVIDENCE_LINES)
                .forEach(entry -> lines.add("      seen: "
                        + (byEvidence.size() > 1 ? places(entry.getValue()) + ": " : "") + entry.getKey()));
        if (byEvidence.size() > MOST_EVIDENCE_LINES) {
            lines.add("      seen: and " + (byEvidence.size() - MOST_EVIDENCE_LINES) + " more");
        }
        if (!first.remedy().isBlank()) {
            // A fix can name an interface or a PCI address, and then it is an example for its host's other ports.
            boolean same = group.stream().allMatch(finding -> finding.remedy().equals(first.remedy()));
            List<Finding> firstOfEachHost = groupBy(group, Finding::host).values().stream()
                    .map(List::getFirst)
                    .toList();
            groupBy(firstOfEachHost, Finding::remedy).values().stream()
                    .map(List::getFirst)
                    .limit(MOST_EVIDENCE_LINES)
                    .forEach(each ->
                            lines.add("      fix:  " + (same ? "" : "(for " + each.place() + ") ") + each.remedy()));
        }
        return lines.stream().map(Console::printable).toList();
    }

    /** Such as {@code gpu01 mlx5_0:1, mlx5_1:1; gpu02 mlx5_0:1}. */
    public static String places(List<Finding> group) {
        List<Finding> distinct = groupBy(group, Finding::place).values().stream()
                .map(List::getFirst)
                .toList();
        return groupBy(distinct.stream().limit(MOST_PLACES).toList(), Finding::host).entrySet().stream()
                        .map(host -> (host.getKey() + " "
                                        + host.getValue().stream()
                                                .flatMap(finding -> finding.port().stream())
                                                .collect(Collectors.joining(", ")))
                                .strip())
                        .collect(Collectors.joining("; "))
                + (distinct.size() > MOST_PLACES ? " and " + (distinct.size() - MOST_PLACES) + " more" : "");
    }

    private static <K> Map<K, List<Finding>> groupBy(Collection<Finding> findings, Function<Finding, K> key) {
        return findings.stream().collect(Groups.by(key));
    }
}
