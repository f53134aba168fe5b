package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import rdmabench.cli.ExitStatus;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.cli.rig.Running;
import rdmabench.document.Json;
import rdmabench.model.Bandwidth;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.LinkResult;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;

/** A command that was run with {@code --json -}, and its document. */
public record Judged(Outcome outcome, RunDocument document) {
    public static Running start(Launch command) {
        return command.with("--json", "-").start();
    }

    public static Judged run(Launch command) {
        try (Running running = start(command)) {
            return of(running.await());
        }
    }

    public static Judged of(Outcome outcome) {
        assertThat(outcome.out()).as("the document of %s", outcome).startsWith("{");
        assertThat(outcome.err()).doesNotContain("\tat ");
        return new Judged(outcome, Json.read(outcome.out()));
    }

    /** What people read. */
    public String text() {
        return outcome.err();
    }

    private Judged assertVerdict(Verdict verdict) {
        assertThat(document.verdict()).as(text()).isEqualTo(verdict);
        assertThat(outcome.status()).as(text()).isEqualTo(ExitStatus.of(verdict).code());
        return this;
    }

    public Judged assertPassed() {
        return assertVerdict(Verdict.PASS);
    }

    public Judged assertCouldNotRun(String... causes) {
        assertThat(document.summary()).as(text()).contains(causes);
        return assertVerdict(Verdict.ERROR);
    }

    /** Returns the failing finding of this code, which the text shows with its remedy. */
    public Finding assertFailed(String code) {
        assertVerdict(Verdict.FAIL);
        assertThat(failures()).as(text()).contains(code);
        Finding finding = document.findings().stream()
                .filter(each -> each.fails() && each.code().equals(code))
                .findFirst()
                .orElseThrow();
        assertThat(finding.remedy()).isNotBlank();
        assertThat(text().replaceAll("\\s+", " ")).contains(finding.summary(), finding.remedy());
        return finding;
    }

    public List<String> failures() {
        return document.findings().stream()
                .filter(Finding::fails)
                .map(Finding::code)
                .toList();
    }

    public LinkResult link() {
        return document.links().getFirst();
    }

    /** The first such measurement, which is that of large messages. */
    public Bandwidth bandwidth(String operation, Flow flow) {
        return link().measurements().stream()
                .filter(each -> each.operation().name().equalsIgnoreCase(operation) && each.flow() == flow)
                .flatMap(each -> each.bandwidth().stream())
                .findFirst()
                .orElseThrow();
    }
}
