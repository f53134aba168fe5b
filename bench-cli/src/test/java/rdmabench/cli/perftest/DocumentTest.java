package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rdmabench.cli.report.Documents;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Ports;
import rdmabench.cli.rig.Rig;
import rdmabench.cli.rig.Running;
import rdmabench.model.Fault;
import rdmabench.model.Flow;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;

@Tag("ideal")
class DocumentTest {
    @TempDir
    Path folder;

    private RunDocument read(String name) throws IOException {
        return Documents.validated(Files.readString(folder.resolve(name)));
    }

    private Launch saving(String line, String name) {
        return Launch.installed(line).with("--json", folder.resolve(name));
    }

    @Test
    void bothEndsRecordTheRunAndEachOther() throws IOException {
        String test = "ib_read_bw -D 1 --report_gbits";
        Rig.Pair pair = Rig.IDEAL
                .run(saving(test, "server").nic("GBPS=8"), saving(test, "client"))
                .assertSucceeded();
        for (RunDocument run : List.of(read("server"), read("client"))) {
            assertThat(run.verdict()).isEqualTo(Verdict.PASS);
            assertThat(run.hosts())
                    .isNotEmpty()
                    .allMatch(host -> host.inventory().isPresent());
            LinkResult link = run.links().getFirst();
            assertThat(List.of(link.a().port(), link.b().port()))
                    .containsExactly(Optional.of("ideal1:1"), Optional.of("ideal0:1"));
            Measurement only = link.measurements().getFirst();
            assertThat(only.flow()).isEqualTo(Flow.B_TO_A);
            assertThat(only.ceilingGbps().orElseThrow()).isCloseTo(397.5, within(0.1));
            assertThat(only.bandwidth().orElseThrow().gbps())
                    .isCloseTo(pair.client().onlyRow()[3], within(0.006));
        }
        assertThat(read("client")
                        .links()
                        .getFirst()
                        .measurements()
                        .getFirst()
                        .bandwidth()
                        .orElseThrow()
                        .overTime())
                .isNotEmpty()
                .anyMatch(slice -> slice.gbps() > 1);
    }

    @Test
    @Tag("slow")
    void aDocumentOnStandardOutputMatchesTheTextOfACPeer() throws IOException {
        Rig.Pair pair = Rig.IDEAL
                .run(Launch.perftest("ib_write_bw -a -n 20 -F"), Launch.installed("ib_write_bw -a -n 20 --json -"))
                .assertSucceeded();
        assertThat(Documents.validated(pair.client().out()).links().getFirst().measurements())
                .hasSize(23);
        assertThat(Launch.inProcess("compare --tolerance 0.1")
                        .with(
                                Files.writeString(
                                        folder.resolve("c.txt"), pair.server().out()),
                                Files.writeString(
                                        folder.resolve("ours"), pair.client().out()))
                        .run()
                        .assertSucceeded()
                        .out())
                .containsPattern("8 MiB .* [-+]0.0%");
    }

    @Test
    void aFailureIsExplainedAndRecorded() throws IOException {
        saving("ib_write_lat -d ideal0 127.0.0.1", "run")
                .nic("PORT_STATE=INIT")
                .run()
                .assertFailed(1, "[no-subnet-manager]", "systemctl start opensm");
        assertThat(read("run").verdict()).isEqualTo(Verdict.ERROR);
        assertThat(read("run").findings()).anyMatch(Fault.NO_SUBNET_MANAGER::is);
    }

    @Test
    @Tag("slow")
    void aSignalLeavesWhatWasMeasuredSoFar() throws IOException {
        int port = Ports.next();
        String test = "ib_write_bw -a -n 2000";
        try (Running server = Rig.IDEAL.startServer(Launch.installed(test), port);
                Running client = Rig.IDEAL.startClient(saving(test, "run").nic("GBPS=1"), port)) {
            client.awaitOutput("\n 1024 ").signal("TERM");
            client.await();
        }
        RunDocument run = read("run");
        assertThat(run.run().interrupted()).isTrue();
        assertThat(run.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(run.links().getFirst().measurements()).hasSizeBetween(10, 22);
    }

    @Test
    void withoutTheOptionNothingOfItIsLoaded() throws IOException {
        Path log = folder.resolve("classes");
        Rig.IDEAL
                .run(
                        Launch.installed("ib_write_bw -n 20"),
                        Launch.installed("ib_write_bw -n 20")
                                .env("RDMABENCH_JAVA_OPTIONS", "-Xlog:class+init:file=" + log))
                .assertSucceeded();
        assertThat(Files.readString(log))
                .contains("rdmabench/cli/perftest/Printer")
                .doesNotContain("jackson", "rdmabench/document", "rdmabench/cli/report", "InventoryReader");
    }
}
