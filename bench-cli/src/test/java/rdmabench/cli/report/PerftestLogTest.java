package rdmabench.cli.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.junit.jupiter.api.Test;
import rdmabench.model.Flow;
import rdmabench.model.LinkResult;
import rdmabench.model.Verdict;

class PerftestLogTest {
    private static final String RULE = "-".repeat(87) + "\n";
    private static final String LOG = RULE
            + "                    RDMA_Read BW Test\n Dual-port       : OFF\t\tDevice         : mlx5_1\n Number of qps   : 4\t\tTransport type : IB\n Mtu             : 1024[B]\n"
            + RULE
            + " #bytes     #iterations    BW peak[MB/sec]    BW average[MB/sec]   MsgRate[Mpps]\n"
            + "Conflicting CPU frequency values detected: 1200.000000 != 2400.000000. CPU Frequency is not max.\n"
            + " 65536      1000             0.00               11000.00\t\t   0.176000\n" + RULE;

    @Test
    void megabytesAreMebibytesAndAReadFlowsToTheClient() {
        LinkResult link = PerftestLog.parse(LOG).links().getFirst();
        assertThat(link.a()).hasToString("client mlx5_1");
        assertThat(link.settings()).containsEntry("MTU", "1024");
        assertThat(link.measurements()).singleElement().satisfies(row -> {
            assertThat(row.bandwidth().orElseThrow().gbps()).isCloseTo(92.274688, within(1e-6));
            assertThat(List.of(row.flow(), row.streams())).containsExactly(Flow.B_TO_A, 4);
        });
    }

    @Test
    void lineEndsPrefixesAndOtherLinesChangeNothing() {
        for (String variant : List.of(
                LOG.replace("\n", "\r\n"),
                "$ ib_read_bw node2\n" + LOG + "12 34\nreal 0m1.0s\n",
                LOG.replaceAll("(?m)^", "2027-01-01T12:00:00Z node1: "),
                LOG.replace("\t", "    "))) {
            assertThat(PerftestLog.parse(variant)).isEqualTo(PerftestLog.parse(LOG));
        }
    }

    @Test
    void aDamagedRowOrAFailedTestIsNotPassedOver() {
        assertThatThrownBy(() -> PerftestLog.parse(LOG.substring(0, LOG.indexOf("000.00"))))
                .hasMessageContaining("line 9 is cut short");
        assertThat(PerftestLog.parse(LOG + LOG.substring(0, LOG.indexOf(" 65536")))
                        .verdict())
                .isEqualTo(Verdict.ERROR);
    }

    @Test
    void aRunThatBrokeOffAfterSomeRowsIsAnError() {
        String open = LOG.substring(0, LOG.length() - RULE.length());
        assertThat(PerftestLog.parse(open).verdict()).isEqualTo(Verdict.PASS);
        for (String ending :
                List.of(" Failed status 12: wr_id 0 syndrom 0x81\n", " 131072 1000 0.00 11000.00 0.088000\n")) {
            assertThat(PerftestLog.parse(open + ending).verdict()).isEqualTo(Verdict.ERROR);
        }
    }
}
