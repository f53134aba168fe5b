package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import rdmabench.model.Bandwidth;
import rdmabench.model.Flow;
import rdmabench.model.RunEvent;

@Tag("ideal")
class SoakTest {
    private static final String LINK = "ACTIVE_SPEED=4 GBPS=4 ";

    private static Judged soak(String serverFault, String options) {
        try (Served server = Served.ideal(LINK + serverFault)) {
            return Judged.run(server.idealClient("soak " + options, LINK));
        }
    }

    @Test
    @Tag("slow")
    void aSteadyLinkPassesWithALineEachInterval() {
        Judged run = soak("", "--duration 2 --interval 0.5 --max-stall 2s").assertPassed();
        assertThat(run.text().lines().filter(line -> line.matches(" +0:00:.*"))).hasSizeBetween(2, 4);
        assertThat(run.text()).contains("Worst interval", "longest stall", "read, under load, round trip");
        Bandwidth back = run.bandwidth("write", Flow.B_TO_A);
        assertThat(back.gbps()).isBetween(0.01, 4.05);
        assertThat(back.windowSeconds().orElseThrow()).isGreaterThanOrEqualTo(2);
        assertThat(run.link().endurance().orElseThrow().verifiedBytes()).isGreaterThan(back.messages() * 16_384);
    }

    @Test
    @Tag("slow")
    void aStallOf200MillisecondsFails() {
        Judged run = soak("STALL=2500:200", "--duration 3");
        assertThat(run.assertFailed("stall").summary()).contains("stood still");
        assertThat(run.link().endurance().orElseThrow().longestStallSeconds()).isGreaterThan(0.1);
        assertThat(run.document().events()).extracting(RunEvent::kind).contains(RunEvent.Kind.STALL);
    }

    @Test
    void oneCorruptByteFails() {
        assertThat(soak("FLIP=2000:7777", "--duration 1m")
                        .assertFailed("corrupt-data")
                        .evidence())
                .contains("offset 7777");
    }
}
