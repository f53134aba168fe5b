package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.OnSiw;
import rdmabench.cli.rig.Rig;
import rdmabench.model.Flow;

/** A healthy iWARP link passes. */
@OnSiw
class CheckOnSiwTest {
    private static Judged run(String line) {
        try (Served server = Served.start(Launch.inProcess("serve -d siw0"), Rig.SIW.serverAddress)) {
            return Judged.run(server.client(Launch.inProcess(line + " -d siw1 --timeout 60")));
        }
    }

    @Test
    void checkMeasuresEveryOperation() {
        Judged run = run("check").assertPassed();
        assertThat(List.of("write", "read", "send"))
                .allSatisfy(operation ->
                        assertThat(run.bandwidth(operation, Flow.A_TO_B).gbps()).isPositive());
    }

    @Test
    void soakVerifiesData() {
        Judged run = run("soak --duration 3 --max-stall 5s").assertPassed();
        assertThat(run.link().endurance().orElseThrow().verifiedBytes()).isPositive();
    }
}
