package rdmabench.cli.doctor;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.cli.FindingText;
import rdmabench.diagnosis.Figures;
import rdmabench.model.Finding;

/** The reason for {@code doctor}'s verdict. It is one short line, because it serves as a Slurm drain reason. */
final class DoctorSummary {
    private static final int MOST_NAMES = 4;

    private DoctorSummary() {}

    /** A failure starts with its code, because {@code sinfo -R} shows only 20 characters of a reason. */
    static String of(List<ExaminedPort> ports, List<Finding> findings) {
        List<Finding> failures = findings.stream().filter(Finding::fails).toList();
        if (failures.isEmpty()) {
            List<Finding> warnings = findings.stream()
                    .filter(finding -> finding.severity() == Finding.Severity.WARN)
                    .toList();
            return portCounts(ports)
                    + (warnings.isEmpty()
                            ? "; no fault found"
                            : "; warnings: " + some(warnings.stream().map(Finding::code)));
        }
        List<Finding> first = FindingText.groups(failures).getFirst();
        String places = some(first.stream().flatMap(finding -> finding.port().stream()));
        String others = some(
                failures.stream().filter(finding -> !first.contains(finding)).map(Finding::code));
        return first.getFirst().code() + (places.isEmpty() ? "" : " on " + places) + ": "
                + first.getFirst().summary() + (others.isEmpty() ? "" : "; also " + others);
    }

    /** Such as {@code 14 ports (10 active, 4 NVSwitch management)}. */
    private static String portCounts(List<ExaminedPort> ports) {
        Map<ExaminedPort.Use, Long> counts =
                ports.stream().collect(Collectors.groupingBy(ExaminedPort::use, TreeMap::new, Collectors.counting()));
        return Figures.count(ports.size(), "port")
                + counts.entrySet().stream()
                        .map(entry -> entry.getValue() + " " + entry.getKey().label)
                        .collect(Collectors.joining(", ", " (", ")"));
    }

    private static String some(Stream<String> names) {
        List<String> distinct = names.distinct().toList();
        return distinct.stream().limit(MOST_NAMES).collect(Collectors.joining(", "))
                + (distinct.size() > MOST_NAMES ? " and " + (distinct.size() - MOST_NAMES) + " more" : "");
    }
}
