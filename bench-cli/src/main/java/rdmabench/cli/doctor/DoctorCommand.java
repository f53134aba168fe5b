package rdmabench.cli.doctor;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import rdmabench.cli.Console;
import rdmabench.cli.ExitStatus;
import rdmabench.cli.FindingText;
import rdmabench.cli.HostFacts;
import rdmabench.cli.ResultFiles;
import rdmabench.cli.Subcommand;
import rdmabench.cli.TextTable;
import rdmabench.diagnosis.CounterFindings;
import rdmabench.diagnosis.HostFindings;
import rdmabench.inventory.CounterReader;
import rdmabench.inventory.InventoryReader;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.Finding;
import rdmabench.model.HostResult;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;
import rdmabench.os.Sysfs;

/** Shows this host's ports and its findings. */
@Command(name = "doctor", description = "Show this host's ports, and what would stop or slow a test")
public final class DoctorCommand implements Subcommand {
    @Mixin
    private ResultFiles files;

    @Override
    public ExitStatus run(Console console, RunDocument.Builder document) {
        Console people = files.prepare(console);
        Inventory inventory = InventoryReader.read(Sysfs.HOST);
        String host = inventory.hostname();
        List<Finding> findings = new ArrayList<>(HostFindings.of(host, inventory));
        TextTable table = new TextTable().row(host);
        addFacts(table, HostFacts.of(inventory));
        List<LinkEnd> ends = LinkEnd.all(host, inventory);
        for (LinkEnd end : ends) {
            CounterSnapshot counters = CounterReader.read(
                    Sysfs.HOST, end.adapter().name(), end.port().number());
            if (end.port().isActive()) {
                findings.addAll(CounterFindings.ofTotals(end, counters));
            }
            table.row().row(end.portName());
            addFacts(table, HostFacts.of(end.adapter(), end.port()));
            addFacts(table, HostFacts.addressesOf(end.adapter(), end.port()));
            addFacts(table, Map.of("error counters", describe(counters)));
        }
        document.host(new HostResult(host, Optional.of(inventory), List.of()));
        document.findings(findings);
        String summary = findings.stream()
                .filter(Finding::fails)
                .map(finding -> finding.place() + ": " + finding.summary())
                .findFirst()
                .orElse(ends.stream().filter(end -> end.port().isActive()).count() + " of " + ends.size()
                        + " ports active, and nothing found that would stop a test");
        RunDocument run = document.build(Verdict.of(findings), summary, false);
        files.write(run, console);
        people.println(table + "\n");
        if (!findings.isEmpty()) {
            people.println(FindingText.of(run.findings()) + "\n");
        }
        people.println(run.verdict() + ": " + Console.printable(summary));
        return ExitStatus.of(run.verdict());
    }

    private static void addFacts(TextTable table, Map<String, String> facts) {
        facts.forEach((name, value) -> table.row("  " + name, value));
    }

    private static String describe(CounterSnapshot counters) {
        Map<String, Long> totals = CounterFindings.aboveZero(counters, CounterFindings::isTrouble);
        if (!totals.isEmpty()) {
            return CounterFindings.describe(totals);
        }
        return CounterFindings.countsErrors(counters, counters) ? "all zero" : HostFacts.UNKNOWN;
    }
}
