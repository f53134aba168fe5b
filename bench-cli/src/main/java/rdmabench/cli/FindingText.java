package rdmabench.cli;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import rdmabench.model.Finding;

/** A finding for a terminal. */
public final class FindingText {
    private FindingText() {}

    /** What is wrong and where, then the evidence, then the remedy. */
    public static List<String> lines(Finding finding) {
        List<String> lines = new ArrayList<>();
        lines.add(finding.severity() + "  " + finding.place() + ": " + finding.summary() + " [" + finding.code() + "]");
        if (!finding.evidence().isBlank()) {
            lines.add("      seen: " + finding.evidence());
        }
        if (!finding.remedy().isBlank()) {
            lines.add("      fix:  " + finding.remedy());
        }
        return lines.stream().map(Console::printable).toList();
    }

    public static String of(Collection<Finding> findings) {
        return findings.stream().flatMap(finding -> lines(finding).stream()).collect(Collectors.joining("\n"));
    }
}
