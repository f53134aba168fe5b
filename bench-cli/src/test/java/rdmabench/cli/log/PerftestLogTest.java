package rdmabench.cli.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.model.Flow;
import rdmabench.model.Latency;
import rdmabench.model.Measurement;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;

class PerftestLogTest {
    private static final String LOG = Logs.writes(1, 2, 92.5);
    private static final String OUT_JSON = """
            {
            "test_info": {
            "test": "RDMA_Read_BW_Test",
            "Device": "mlx5_0",
            "Number_of_qps": 4,
            "TX_depth": 128,
            "Mtu": 1024,
            "cuda_device": 0
            },
            "results": {
            "MsgSize": 65536,
            "n_iterations": 1000,
            "BW_peak": 0.00,
            "BW_average": 11000.00,
            "MsgRate": 0.176000
            }
            }
            """;

    private static RunDocument read(String text) {
        try {
            return PerftestLog.read(new StringReader(text));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Measurement> measurements(RunDocument run) {
        return run.links().stream()
                .flatMap(link -> link.measurements().stream())
                .toList();
    }

    private static Measurement only(RunDocument run) {
        assertThat(run.verdict()).as(run.summary()).isEqualTo(Verdict.PASS);
        assertThat(measurements(run)).hasSize(1);
        return measurements(run).getFirst();
    }

    private static double gbps(Measurement measurement) {
        return measurement.bandwidth().orElseThrow().gbps();
    }

    private static List<String> links(String text) {
        return read(text).links().stream()
                .map(link -> link.a() + " > " + link.b() + " "
                        + Math.round(gbps(link.measurements().getFirst())))
                .toList();
    }

    @Test
    void megabytesAreMebibytesAndAReadFlowsToTheClient() {
        Measurement row = only(read(Logs.banner("RDMA_Read BW", 1, 2) + Logs.HEADER.replace("Gb", "MB")
                + "Conflicting CPU frequency values detected: 1200.000000 != 2400.000000.\n"
                + " 65536  1000  0.00  11000.00  0.176000\n"));
        assertThat(gbps(row)).isCloseTo(92.274688, within(1e-6));
        assertThat(row.flow()).isEqualTo(Flow.B_TO_A);
    }

    @Test
    void lineEndsTimesAndOtherLinesChangeNothing() {
        for (String variant : List.of(
                LOG.replace("\n", "\r\n"),
                LOG.replace(' ', '\u00a0'),
                "$ ib_write_bw node2\n" + LOG + "12 34\n$ ib_send_bw --version\nreal 0m1.0s\n",
                "Running RDMA_Write BW Test\n" + LOG,
                LOG.replaceAll("(?m)^", "2027-01-01T12:00:00.123Z "),
                LOG.replaceAll("(?m)^", "Jan 8 12:00:00 \033[32m"),
                LOG.replaceAll("(?m)^", "> "))) {
            assertThat(read(variant)).as(variant).isEqualTo(read(LOG));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "'a: ';'b: ';a;b",
                "' 0: ';' 1: ';0;1",
                "'12:00:01 a: ';'12:00:02 b: ';a;b",
                "'[1,0]<stdout>:';'[1,1]<stdout>:';1,0;1,1",
                "'a  | ';'b  | ';a;b"
            })
    void interleavedHostsAreSeparateLinks(String first, String second, String a, String b) {
        assertThat(links(Logs.interleaved(first, Logs.writes(1, 2, 92), second, "\n" + Logs.writes(3, 4, 97))))
                .containsExactly(a + " mlx5_1 > server 92", b + " mlx5_3 > server 97");
    }

    @Test
    void bothEndsOfATestAreOneLink() {
        String server = Logs.WAITING + Logs.writes(2, 1, 92.5);
        assertThat(links(LOG + server)).containsExactly("client mlx5_1 > server mlx5_2 93");
        assertThat(links(server + LOG)).containsExactly("client mlx5_1 > server mlx5_2 93");
        assertThat(links(Logs.interleaved("b: ", server, "a: ", LOG))).containsExactly("a mlx5_1 > b mlx5_2 93");
        assertThat(gbps(only(read(Logs.WAITING + Logs.interleaved("", Logs.writes(2, 1, 92.5), "", LOG)))))
                .isCloseTo(92.5, within(0.01));
    }

    @Test
    void onePortAgainstSeveralServersIsSeveralLinks() {
        assertThat(links(Logs.writes(1, 2, 92) + Logs.writes(1, 3, 46)))
                .containsExactly("client mlx5_1 > LID 0x02 92", "client mlx5_1 > LID 0x03 46");
    }

    @Test
    void gpuMemoryHoldsForItsOwnTestOnly() {
        for (String gpu : List.of(
                "allocated GPU buffer of a 131072 address at 0x7f00 for type CUDA_MEM_DEVICE\n" + LOG,
                "allocated 131072 bytes of GPU buffer at 0x7f00\n" + LOG,
                "$ (ib_write_bw --use_rocm=0 &); ib_write_bw --use_rocm=0 localhost\n" + LOG,
                LOG.replace(" Mtu", " Use ROCm memory : ON\n Mtu"))) {
            assertThat(measurements(read(LOG + gpu + "deallocating GPU buffer 0x7f00\n" + Logs.writes(3, 4, 90))))
                    .extracting(Measurement::memory)
                    .containsExactly(Measurement.Memory.HOST, Measurement.Memory.GPU, Measurement.Memory.HOST);
        }
    }

    @Test
    void theHeaderGivesTheColumns() {
        Latency old = only(read(Logs.banner("Send Latency", 1, 2)
                        + " #bytes #iterations t_min[usec] t_max[usec] t_typical[usec]\n 2 1000 1.10 9.00 1.25\n"))
                .latency()
                .orElseThrow();
        assertThat(old.typicalUs()).isEqualTo(1.25);
        assertThat(old.percentileUs(99)).isEmpty();
        String banner = Logs.banner("Send BW", 1, 2);
        assertThat(only(read(banner + "#bytes #iterations BW peak[MB/sec] BW average[MB/sec]\n65536 1000 3001 3000\n"))
                        .bandwidth()
                        .orElseThrow()
                        .messagesPerSecond())
                .isCloseTo(48_000, within(1e-6));
        assertThat(gbps(only(
                        read(banner + Logs.HEADER.replace("#iter", "#sl #iter") + "65536 3 1000 0.00 52.43 0.1\n"))))
                .isCloseTo(52.43, within(0.01));
    }

    @Test
    void aDamagedRowIsRefused() {
        assertThatThrownBy(() -> read(LOG.substring(0, LOG.indexOf("92.50\t"))))
                .hasMessageContaining("line 12 is cut short");
        assertThatThrownBy(() -> read(LOG.replace("92.50", "92,50"))).hasMessageContaining("point for decimals");
        assertThatThrownBy(() -> read(LOG.replace("92.50", "11026.86")))
                .hasMessageContaining("line 12", "message rate");
    }

    @Test
    void aTestWithoutItsResultIsAnError() {
        for (String text : List.of(
                LOG + Logs.banner("Send BW", 3, 4),
                Logs.banner("RDMA_Write BW", 3, 4) + LOG,
                LOG + Logs.WAITING,
                LOG + "+ ib_read_bw node2\nSome message that no release prints yet\n",
                LOG + "Couldn't connect to node2:18515\n",
                LOG + " Failed status 12: wr_id 0 syndrom 0x81\n",
                Logs.sweep(1),
                Logs.sweep(22))) {
            assertThat(read(text).verdict()).as(text).isEqualTo(Verdict.ERROR);
        }
        assertThat(read(Logs.sweep(23)).verdict()).isEqualTo(Verdict.PASS);
        assertThat(read(Logs.sweep(11) + Logs.RULE).verdict()).isEqualTo(Verdict.PASS);
    }

    @Test
    void aLongLogKeepsTheMedianAndTheWorstRow() {
        String rows = Logs.row(65536, 92).repeat(15_001);
        Measurement merged = only(read(Logs.banner("Send BW", 1, 2) + Logs.HEADER + rows + Logs.row(65536, 3) + rows));
        assertThat(gbps(merged)).isCloseTo(92, within(0.01));
        assertThat(merged.bandwidth().orElseThrow().samplesGbps().getFirst()).isCloseTo(3, within(0.01));
    }

    @Test
    void outJsonIsReadInEitherUnitAndWithoutQuotationMarks() {
        for (String text : List.of(
                OUT_JSON,
                OUT_JSON.replace("11000.00", "92.27"),
                OUT_JSON.replace("\"", ""),
                OUT_JSON.replace("\n", ""))) {
            Measurement row = only(PerftestJson.read(text));
            assertThat(gbps(row)).isCloseTo(92.27, within(0.01));
            assertThat(List.of(row.streams(), row.memory())).containsExactly(4, Measurement.Memory.GPU);
        }
        assertThatThrownBy(() -> PerftestJson.read(OUT_JSON.replace("11000", "500")))
                .hasMessageContaining("message rate");
        assertThatThrownBy(() -> PerftestJson.read(OUT_JSON.substring(0, 150))).hasMessageContaining("cut short");
    }
}
