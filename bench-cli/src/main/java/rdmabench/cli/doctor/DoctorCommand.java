package rdmabench.cli.doctor;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import rdmabench.cli.Console;
import rdmabench.cli.ExitStatus;
import rdmabench.cli.ResultFiles;
import rdmabench.cli.ScopeOptions;
import rdmabench.cli.Subcommand;
import rdmabench.diagnosis.CounterFindings;
import rdmabench.diagnosis.HostFindings;
import rdmabench.diagnosis.Verdicts;
import rdmabench.inventory.CounterReader;
import rdmabench.inventory.InventoryReader;
import rdmabench.model.Finding;
import rdmabench.model.HostResult;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortScope;
import rdmabench.model.RunDocument;
import rdmabench.os.Sysfs;

/** A health check of this host that sends no traffic. */
@Command(
        name = "doctor",
        description = "Check this host's ports and settings, without sending traffic.",
        footer = "%nExit status: 0 passed, 1 fault found, 2 wrong usage, 3 could not read or write a file.")
public final class DoctorCommand implements Subcommand {
    @Mixin
    private ScopeOptions scopeOptions;

    @Option(
            names = {"-v", "--verbose"},
            description = "Also show each port's firmware, addresses, PCIe path and counters.")
    private boolean verbose;

    @Mixin
    private ResultFiles files;

    @Override
    public ExitStatus run(Console console, RunDocument.Builder document) {
        PortScope scope = scopeOptions.toSpec();
        Console people = files.prepare(console);
        Inventory inventory = InventoryReader.read(Sysfs.HOST);
        String host = inventory.hostname();
        List<Finding> findings = new ArrayList<>(HostFindings.of(host, inventory, scope));
        List<ExaminedPort> ports = new ArrayList<>();
        for (LinkEnd end : LinkEnd.all(host, inventory)) {
            ExaminedPort port = new ExaminedPort(
                    end,
                    ExaminedPort.Use.of(end, scope, findings),
                    CounterReader.read(
                            Sysfs.HOST, end.adapter().name(), end.port().number()));
            if (port.use() == ExaminedPort.Use.ACTIVE) {
                findings.addAll(CounterFindings.ofTotals(end, port.counters()));
            }
            ports.add(port);
        }
        document.host(new HostResult(
                host,
                Optional.of(inventory),
                List.of(),
                ports.stream().map(ExaminedPort::counters).toList()));
        document.findings(findings);
        RunDocument run = document.build(
                Verdicts.decide(findings, List.of()).verdict(), DoctorSummary.of(ports, findings), false);
        files.write(run, console);
        people.println(new DoctorText(run, inventory, ports).render(verbose));
        return ExitStatus.of(run.verdict());
    }
}
