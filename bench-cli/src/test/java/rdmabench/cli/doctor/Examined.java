package rdmabench.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.Stream;
import rdmabench.cli.report.Documents;
import rdmabench.cli.rig.DescribedHost;
import rdmabench.cli.rig.Outcome;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.RunDocument;

/** A run of the installed {@code doctor} on a described host. */
record Examined(Outcome outcome, RunDocument document) {
    static Examined run(DescribedHost host, String options) throws IOException {
        Outcome outcome = host.installed("doctor --json - " + options).run();
        assertThat(outcome.status()).as("the status of %s", outcome).isBetween(0, 1);
        return new Examined(outcome, Documents.validated(outcome.out()));
    }

    /**
     * Holds the run to exactly these faults and warnings, such as {@code FAIL port-down mlx5_3:1}, and to the status
     * that follows from them. Findings about the CPUs are left out, because those are this machine's own.
     */
    Examined assertFinds(String... expected) {
        assertThat(document.findings().stream()
                        .filter(finding -> finding.severity() != Finding.Severity.INFO)
                        .filter(finding ->
                                !Fault.isAny(finding, Fault.CPU_GOVERNOR, Fault.CPU_QUOTA, Fault.LOCKED_MEMORY))
                        .map(finding -> (finding.severity() + " " + finding.code() + " "
                                        + finding.port().orElse(""))
                                .strip()))
                .as(text())
                .containsExactlyInAnyOrder(expected);
        assertThat(outcome.status()).isEqualTo(Stream.of(expected).anyMatch(each -> each.startsWith("FAIL")) ? 1 : 0);
        return this;
    }

    /** What people read. The document has taken standard output. */
    String text() {
        return outcome.err();
    }

    Inventory inventory() {
        return document.hosts().getFirst().inventory().orElseThrow();
    }

    LinkEnd port(String name) {
        return LinkEnd.find("node1", inventory(), name).orElseThrow();
    }
}
