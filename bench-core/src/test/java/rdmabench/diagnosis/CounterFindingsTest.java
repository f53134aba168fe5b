package rdmabench.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.inventory.Machine;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortEvent;
import rdmabench.spec.LinkLayer;
import rdmabench.verbs.PortAttributes;

class CounterFindingsTest {
    private LinkEnd roce;

    @BeforeEach
    void build(@TempDir Path root) {
        roce = new Machine(root)
                .with(Machine.port(PortAttributes.State.ACTIVE, LinkLayer.ETHERNET, 2, 32, 4096), 0xffff)
                .end("a");
    }

    /** The port also has a counter of damage, which stays at zero. */
    private List<Finding> afterRise(Map<String, Long> rises, boolean flowsCompeted) {
        Map<String, Long> after = new HashMap<>(Map.of("symbol_error", 0L));
        after.putAll(rises);
        Map<String, Long> before = new HashMap<>(after);
        before.replaceAll((_, _) -> 0L);
        return CounterFindings.of(
                roce,
                new CounterSnapshot("mlx5_0", 1, before),
                new CounterSnapshot("mlx5_0", 1, after),
                1 << 20,
                flowsCompeted);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            FAIL a link-errors        | rx_icrc_encapsulated, CRC errors
            FAIL a retransmission     | tx_rdma_retx_pkts, tx_rdma_ack_timeout, req_rx_pkt_seq_err, resp_rx_outouf_seq
            FAIL a retransmission     | retrans_pkts, retrans_timeout_events, RcResend, RcTimeOut, RcSeqNak, ip4RetransSegs, ip6RetransSegs
            WARN a retries-exceeded   | req_tx_retry_excd_err, unresponsive_remote_events, max_retry_exceeded
            WARN a packets-discarded  | rx_roce_discards, tx_roce_discards, rx_roce_errors, rx_drops, PktDrop, ip4InDiscards, ip6InDiscards
            WARN a receiver-not-ready | RnrNak, req_rnr_retries_exceeded
            INFO a congestion         | rx_ecn_marked_pkts, rx_cnp_pkts, tx_cnp_pkts, rx_rdma_ecn_pkts, rx_rdma_cnp_pkts
            """)
    void eachDriversNamesAreUnderstood(String finding, String names) {
        for (String name : names.split(", ", -1)) {
            assertThat(Machine.brief(afterRise(Map.of(name, 5L), false)))
                    .as(name)
                    .containsExactly(finding);
        }
    }

    @Test
    void lossOnASingleFlowNamesTheCableFirst() {
        Map<String, Long> loss = Map.of("packet_seq_err", 5L);
        assertThat(afterRise(loss, false).getFirst().remedy()).startsWith("check the cables and FEC");
        assertThat(afterRise(loss, true).getFirst().remedy()).startsWith("set PFC and ECN");
        assertThat(afterRise(Map.of("packet_seq_err", 5L, "np_cnp_sent", 1L), false)
                        .getLast()
                        .remedy())
                .startsWith("set PFC and ECN");
    }

    @Test
    void noEcnMarksIsSaidOnlyOfAKnownCounter() {
        assertThat(afterRise(Map.of("packet_seq_err", 5L, "np_cnp_sent", 0L), false)
                        .getFirst()
                        .evidence())
                .contains("no ECN marks");
        assertThat(afterRise(Map.of("packet_seq_err", 5L, "future_ecn", 9L), false)
                        .getFirst()
                        .evidence())
                .doesNotContain("ECN");
    }

    @ParameterizedTest
    @CsvSource({
        "PORT_DOWN, FAIL a link-flap",
        "DEVICE_FATAL, FAIL a device-failed",
        "GID_CHANGE, WARN a port-reconfigured"
    })
    void anEventIsAFinding(PortEvent.Kind kind, String finding) {
        assertThat(Machine.brief(
                        CounterFindings.ofEvents(roce, List.of(new PortEvent(Instant.EPOCH, "mlx5_0", 1, kind)))))
                .containsExactly(finding);
    }
}
