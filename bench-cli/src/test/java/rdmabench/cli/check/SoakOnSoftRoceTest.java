package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Rig;
import rdmabench.cli.rig.Running;
import rdmabench.cli.rig.SpareCable;
import rdmabench.model.RunEvent;

@Tag("rxe")
@Tag("slow")
class SoakOnSoftRoceTest {
    private static final String FIRST_LINE = "0:00:0";

    @Test
    void aFlapIsRecordedAndTheSoakGoesOnAndFails() {
        try (SpareCable cable = new SpareCable();
                Served server = Served.onSpareCable();
                Running soak = Judged.start(
                        server.client(Launch.inProcess("soak --duration 10m --interval 1" + SpareCable.PORTS)))) {
            soak.awaitOutput(FIRST_LINE);
            cable.unplug();
            soak.awaitOutput("link broken");
            cable.plug();
            soak.awaitUntil("went on", () -> soak.output().matches("(?s).*flows again.*\\n +0:\\S+ +0\\.0*[1-9].*"));
            Judged run = Judged.of(soak.interrupt().await());
            assertThat(run.assertFailed("link-broke").summary()).contains("came back");
            run.assertFailed("link-flap");
            assertThat(run.document().events())
                    .extracting(RunEvent::kind)
                    .containsSubsequence(
                            RunEvent.Kind.PORT_DOWN, RunEvent.Kind.PORT_ACTIVE, RunEvent.Kind.RECONNECTION);
            assertThat(run.link().endurance().orElseThrow().reconnections()).isPositive();
            assertThat(run.link().endurance().orElseThrow().worstIntervalGbps()).isZero();
            assertThat(run.link().endurance().orElseThrow().longestStallSeconds())
                    .as("the outage")
                    .isGreaterThan(0.1);
        }
    }

    @Test
    void aCutCableThatCarriesTheControlConnectionEndsIt() {
        try (Cable cable = new Cable();
                Served server = Served.rxe(Rig.RXE.serverAddress);
                Running soak = Judged.start(
                        server.client(Launch.inProcess("soak --duration 10m --interval 1 --timeout 15")))) {
            soak.awaitOutput(FIRST_LINE);
            cable.shape("netem loss 100%");
            Judged run = Judged.of(soak.await());
            assertThat(run.outcome().status()).isNotZero();
            assertThat(run.document().summary()).contains("192.0.2.1 did not answer within 15 s");
        }
    }

    @Test
    void aHealthyCablePasses() {
        try (Served server = Served.rxe(Rig.RXE.serverAddress)) {
            Judged run = Judged.run(server.client(Launch.inProcess("soak --duration 3 --max-stall 5s --timeout 60")))
                    .assertPassed();
            assertThat(run.link().endurance().orElseThrow().verifiedBytes()).isPositive();
        }
    }
}
