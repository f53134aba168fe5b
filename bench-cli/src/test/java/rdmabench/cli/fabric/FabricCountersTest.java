package rdmabench.cli.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import rdmabench.cli.check.Judged;
import rdmabench.cli.rig.Launch;

class FabricCountersTest {
    @Test
    void aLossyPortFailsAndItsPartnersDoNot() {
        Map<String, Long> losses = Map.of("gpu000 mlx5_1", 80_000L, "gpu001 mlx5_1", 40_000L, "gpu003 mlx5_1", 40_000L);
        try (InstantAgents agents = new InstantAgents(6, 2)) {
            agents.counters = (port, first) -> Map.of(
                    "symbol_error",
                    0L,
                    "packet_seq_err",
                    first ? 0 : losses.getOrDefault(port, 0L),
                    "np_cnp_sent",
                    first ? 0L : 5L);
            Judged run = Judged.run(agents.client(Launch.inProcess("fabric")));
            assertThat(run.assertFailed("retransmission").place()).isEqualTo(agents.name(0) + " mlx5_1:1");
            assertThat(run.failures()).hasSize(1);
        }
    }

    @Test
    void congestionCountersAreSummed() {
        try (InstantAgents agents = new InstantAgents(3, 2)) {
            agents.counters = (_, first) -> Map.of("symbol_error", 0L, "np_cnp_sent", first ? 0L : 5L);
            assertThat(Judged.run(agents.client(Launch.inProcess("fabric")))
                            .assertPassed()
                            .text())
                    .contains("congestion: np_cnp_sent 30");
        }
    }
}
