package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Running;
import rdmabench.cli.rig.Sshd;

@Tag("ideal")
class SshTest {
    private static final String LINK = Served.COPYING + "ACTIVE_SPEED=32 GBPS=100";

    @TempDir
    Path folder;

    private static Launch over(Sshd sshd, String line) {
        return Launch.installed(line + " --ssh far --ssh-command")
                .with(sshd.client())
                .nic(LINK);
    }

    @Test
    void checkStartsAndStopsTheFarEndWithNoToken() throws IOException {
        try (Sshd sshd = Sshd.start(folder, LINK)) {
            assertThat(Judged.run(over(sshd, "check --min-percent 10 --timeout 60"))
                            .assertPassed()
                            .link()
                            .b()
                            .host())
                    .isEqualTo("far");
            sshd.process().awaitUntil("lost its agent", () -> sshd.agents().isEmpty());
        }
    }

    @Test
    @Tag("slow")
    void theAgentEndsWhenItsCoordinatorIsKilled() throws Exception {
        try (Sshd sshd = Sshd.start(folder, LINK);
                Running soak = over(sshd, "soak --timeout 10m --interval 0.2").start()) {
            soak.awaitOutput("elapsed");
            ProcessHandle agent = sshd.agents().getFirst();
            soak.signal("KILL");
            sshd.process()
                    .awaitUntil("lost its agent", () -> agent.info().command().isEmpty());
        }
    }

    @Test
    @Tag("slow")
    void aGreetingFromTheShellAndAnOddPathDoNoHarm() throws IOException {
        Path program = Files.writeString(
                folder.resolve("it's a $program"),
                "#!/bin/sh\nprintf 'Welcome\\nno line end'\nexec '" + Launch.INSTALLED.resolve("rdmabench")
                        + "' \"$@\"\n");
        assertThat(program.toFile().setExecutable(true)).isTrue();
        try (Sshd sshd = Sshd.start(folder, LINK)) {
            Judged.run(over(sshd, "soak --duration 0.5 --max-stall 5s").with("--remote-program", program))
                    .assertPassed();
            Judged.run(over(sshd, "check --remote-program absent")).assertCouldNotRun("far", "absent: not found");
            Files.writeString(folder.resolve("user.pub"), "");
            Judged.run(over(sshd, "check")).assertCouldNotRun("Permission denied");
        }
    }
}
