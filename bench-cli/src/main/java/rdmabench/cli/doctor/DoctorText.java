package rdmabench.cli.doctor;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.cli.Console;
import rdmabench.cli.FindingText;
import rdmabench.cli.HostFacts;
import rdmabench.cli.TextTable;
import rdmabench.diagnosis.CounterFindings;
import rdmabench.diagnosis.CounterKind;
import rdmabench.diagnosis.Figures;
import rdmabench.model.AdapterInfo;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.Finding;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.PciPath;
import rdmabench.model.PortInfo;
import rdmabench.model.RunDocument;

/** What {@code doctor} prints: the verdict, one line a port, the findings, and the reason for the verdict. */
record DoctorText(RunDocument run, Inventory inventory, List<ExaminedPort> ports) {
    String render(boolean verbose) {
        List<ExaminedPort> shown = ports.stream()
                .filter(port -> port.use() != ExaminedPort.Use.LEFT_OUT)
                .sorted(Comparator.comparing(port -> port.end().adapter().name(), AdapterInfo.NAME_ORDER))
                .toList();
        return Stream.of(
                        Console.printable(headline()),
                        shown.isEmpty() ? "" : table(shown),
                        verbose ? details(shown) : "",
                        findings(verbose),
                        Console.printable(run.verdict() + ": " + run.summary()))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("\n\n"));
    }

    private String headline() {
        return run.verdict() + ": " + inventory.hostname() + " has " + count(Finding.Severity.FAIL, "fault") + " and "
                + count(Finding.Severity.WARN, "warning");
    }

    private String count(Finding.Severity severity, String noun) {
        return Figures.count(
                run.findings().stream()
                        .filter(finding -> finding.severity() == severity)
                        .count(),
                noun);
    }

    private String table(List<ExaminedPort> shown) {
        TextTable table = new TextTable().row("Port", "State", "Link", "Rate", "MTU", "PCIe", "Result");
        for (ExaminedPort each : shown) {
            AdapterInfo adapter = each.end().adapter();
            PortInfo port = each.end().port();
            table.row(
                    each.end().portName(),
                    port.state().toString(),
                    HostFacts.linkOf(adapter, port) + (port.isBond() ? " bond" : ""),
                    HostFacts.rateOf(port),
                    String.valueOf(port.activeMtuBytes()),
                    adapter.pci()
                            .flatMap(PciPath::narrowest)
                            .map(hop -> hop.current().toString())
                            .orElse(adapter.software() ? "none" : HostFacts.UNKNOWN),
                    result(each));
        }
        return table.toString();
    }

    /** The findings are in order of severity. */
    private String result(ExaminedPort port) {
        return run.findings().stream()
                .filter(finding -> finding.concerns(port.end()) && finding.severity() != Finding.Severity.INFO)
                .findFirst()
                .map(finding -> finding.severity() + " " + finding.code())
                .orElse(port.use() == ExaminedPort.Use.ACTIVE ? "ok" : port.use().label);
    }

    /** A note needs no action, so by default it gets only its first line. */
    private String findings(boolean verbose) {
        return FindingText.groups(run.findings()).stream()
                .flatMap(group -> verbose || group.getFirst().severity() != Finding.Severity.INFO
                        ? FindingText.lines(group).stream()
                        : FindingText.lines(group).stream().limit(1))
                .collect(Collectors.joining("\n"));
    }

    private String details(List<ExaminedPort> shown) {
        TextTable table = new TextTable().row(inventory.hostname());
        addFacts(table, HostFacts.of(inventory));
        for (ExaminedPort port : shown) {
            LinkEnd end = port.end();
            table.row().row(end.portName());
            addFacts(table, HostFacts.of(end.adapter(), end.port()));
            addFacts(table, HostFacts.addressesOf(end.adapter(), end.port()));
            addFacts(table, Map.of("error counters", errorCounters(port.counters())));
        }
        return table.toString();
    }

    private static void addFacts(TextTable table, Map<String, String> facts) {
        facts.forEach((name, value) -> table.row("  " + name, value));
    }

    /** Covers only the counters that {@link CounterKind} knows. */
    private static String errorCounters(CounterSnapshot counters) {
        Set<String> names = counters.values().keySet();
        long known = names.stream().filter(CounterFindings::isTrouble).count();
        long notUnderstood =
                names.stream().filter(name -> CounterKind.of(name).isEmpty()).count();
        Map<String, Long> risen = CounterFindings.aboveZero(counters, CounterFindings::isTrouble);
        String judged = known == 0
                ? "none known"
                : risen.isEmpty() ? "0 in " + Figures.count(known, "known counter") : CounterFindings.describe(risen);
        return judged
                + (notUnderstood == 0
                        ? ""
                        : "; " + Figures.count(notUnderstood, "other counter")
                                + " not judged (--json has every value)");
    }
}
