package rdmabench.cli.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.check.Judged;
import rdmabench.cli.check.Served;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Running;
import rdmabench.cli.rig.Slurm;
import rdmabench.cli.rig.Sshd;
import rdmabench.model.HostResult;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;

@Tag("ideal")
class FabricLaunchTest {
    private static final String LINK = Served.COPYING + "ACTIVE_SPEED=4 GBPS=31.8";
    private static final String FABRIC = "fabric --timeout 60 -d ideal0 ";

    @TempDir
    Path folder;

    private static Launch over(Sshd sshd, String line) {
        return Launch.installed(FABRIC + line + " --ssh-command").with(sshd.client());
    }

    private static List<String> hosts(Judged run) {
        return run.document().hosts().stream().map(HostResult::name).toList();
    }

    @Test
    @Tag("slow")
    void sshStartsAndEndsTheAgents() throws IOException {
        try (Sshd sshd = Sshd.start(folder, LINK)) {
            assertThat(hosts(Judged.run(over(sshd, "--hosts gpu[08-10] --launch ssh"))
                            .assertPassed()))
                    .containsExactly("gpu08", "gpu09", "gpu10");
            sshd.process().awaitUntil("lost its agents", () -> sshd.agents().isEmpty());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"INT", "KILL"})
    @Tag("slow")
    void sshAgentsEndWithTheirCoordinator(String signal) throws IOException {
        try (Sshd sshd = Sshd.start(folder, LINK);
                Running run = Judged.start(over(sshd, "--hosts gpu[1-4] --pattern incast --parallel 2"))) {
            run.awaitOutput("Incast 1");
            assertThat(sshd.agents()).hasSize(4);
            run.signal(signal);
            if (signal.equals("INT")) {
                RunDocument partial = Judged.of(run.await()).document();
                assertThat(partial.verdict()).isNotEqualTo(Verdict.PASS);
                assertThat(partial.run().interrupted()).isTrue();
                assertThat(partial.links()).isNotEmpty();
            }
            sshd.process().awaitUntil("lost its agents", () -> sshd.agents().isEmpty());
        }
    }

    @Test
    @Tag("slow")
    void slurmTakesTheHostsFromTheAllocation() throws IOException {
        try (Slurm slurm = new Slurm(folder, 3)) {
            Judged run = Judged.run(slurm.in(Launch.installed(FABRIC + "--launch slurm")
                    .under("salloc --quiet -N 3")
                    .nic(LINK)));
            assertThat(hosts(run.assertPassed())).containsExactly("node1", "node2", "node3");
            slurm.awaitNoSteps();
        }
    }

    @Test
    @Tag("slow")
    void slurmAgentsEndWithTheirCoordinatorWhileTheAllocationLasts() throws IOException {
        try (Slurm slurm = new Slurm(folder, 3)) {
            slurm.command("salloc --no-shell -N 3").run().assertSucceeded();
            String job =
                    slurm.command("squeue --noheader --format=%A").run().out().strip();
            try (Running run = slurm.in(Launch.installed(FABRIC + "--hosts node[1-3] --launch slurm --pattern incast")
                            .nic(LINK))
                    .env("SLURM_JOB_ID", job)
                    .start()) {
                run.awaitOutput("Round 1");
                assertThat(slurm.steps()).isEqualTo(3);
                run.signal("KILL");
                slurm.awaitNoSteps();
            }
        }
    }
}
