package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.cli.rig.Ports;
import rdmabench.cli.rig.Rig;
import rdmabench.os.Affinity;

/** Runs the commands of programs that parse perftest's output, for a shorter time, and applies each one's rule to ours. */
@Tag("ideal")
@Tag("slow")
class ConsumerTest {
    private static final String NIC = "GBPS=100 LATENCY_NS=20000 LINK=roce GIDS=v1:link,v2:link,v1:ipv4,v2:ipv4";
    private static final String NUMBER = "\\d+(?:\\.\\d+)?";

    private static Launch ours(String line) {
        return Launch.installed(line).nic(NIC);
    }

    private static Rig.Pair run(String line) {
        return Rig.IDEAL.run(ours(line)).assertSucceeded();
    }

    private static Launch onOneCore(Launch launch) {
        return launch.under("taskset -c " + Affinity.get().nextSetBit(0));
    }

    /** The word at this place, counted from 1, in each line that the rule selects. */
    private static List<Double> words(String output, String rule, int place) {
        return output.lines()
                .filter(Pattern.compile(rule).asPredicate())
                .map(line -> Double.valueOf(line.strip().split("\\s+")[place - 1]))
                .toList();
    }

    private static List<Double> column(Outcome outcome, int index) {
        assertThat(outcome.rows()).isNotEmpty();
        return outcome.rows().stream().map(row -> row[index]).toList();
    }

    private static String both(Outcome outcome) {
        return outcome.out() + outcome.err();
    }

    @Test
    void superBenchLoopback() {
        Rig.Pair pair = run("ib_write_bw -a -F --iters=200 -x 0 --report_gbits");

        assertThat(words(both(pair.client()) + both(pair.server()), "^\\s*\\d+(\\s+\\S+){4}\\s*$", 4))
                .hasSize(24)
                .startsWith(column(pair.client(), 3).toArray(Double[]::new))
                .endsWith(column(pair.client(), 3).getLast());
    }

    @Test
    void superBenchValidation() {
        Outcome bandwidth =
                run("ib_write_bw -F -n 50 -s 8388608 --report_gbits -b").client();
        Outcome latency = run("ib_write_lat -F -n 50 -s 8 --report_gbits").client();

        assertThat(both(bandwidth)).contains("BW");
        assertThat(words(both(bandwidth), "\\d+\\s+\\d+(\\s+\\d+\\.\\d+){3}", 4))
                .isEqualTo(column(bandwidth, 3));
        assertThat(both(latency)).doesNotContain("BW");
        assertThat(words(both(latency), "(" + NUMBER + "\\s+){8}" + NUMBER, 6)).isEqualTo(column(latency, 5));
    }

    @ParameterizedTest
    @CsvSource({"8388608, -n 50", "1048576, -D 1 -q 2"})
    void azureHealthChecks(String size, String length) {
        Outcome client = Rig.IDEAL
                .run(onOneCore(ours("ib_write_bw -s " + size + " -x 0 -F --report_gbits --perform_warm_up " + length)))
                .assertSucceeded()
                .client();

        assertThat(words(both(client), "\\b" + size, 4)).isEqualTo(column(client, 3));
    }

    @ParameterizedTest
    @CsvSource({
        "ib_write_bw -s 65536 --report_gbit -b -q 2, bandwidth, BW_average, 3",
        "ib_read_lat -s 2, latency, t_avg, 2"
    })
    void nvidiaMultinodePerf(String test, String figure, String key, int column, @TempDir Path folder)
            throws IOException {
        Launch launch = ours(test + " -D 1 -F");
        Path json = folder.resolve("result.json");

        Outcome client = Rig.IDEAL
                .run(launch.with("--output=" + figure), onOneCore(launch).with("--out_json", "--out_json_file=" + json))
                .assertSucceeded()
                .client();

        assertThat(Files.readString(json)
                        .lines()
                        .filter(line -> line.contains(key))
                        .map(line -> Double.valueOf(line.split("[:,]")[1])))
                .isEqualTo(column(client, column));
    }

    @Test
    void nvidiaMultinodePerfFindsTheTransports() {
        assertThat(Launch.inProcess("ib_send_bw --help")
                        .run()
                        .out()
                        .lines()
                        .filter(line -> line.contains("--connection="))
                        .flatMap(line -> Stream.of(line.split("[<>]")[1].split("/"))))
                .containsExactly("RC", "UC", "UD", "XRC");
    }

    @Test
    void oracleBandwidthCheckReadsThePeak() {
        Outcome client = run("ib_write_bw -F -q 2 -x 3 --report_gbits").client();

        assertThat(words(both(client), "65536 {6}10000", 3))
                .singleElement()
                .matches(peak -> peak >= client.onlyRow()[3] && peak <= 100.5);
    }

    @Test
    void oracleLatencyCheck() {
        Outcome client = run("ib_write_lat -F -x 3 -s 8 -n 10000").client();

        assertThat(words(both(client), "^ 8\\s+10000", 6)).isEqualTo(column(client, 5));
    }

    @Test
    void openShiftNvidiaCiReadsTheServersLog() {
        Rig.Pair pair = run("ib_write_bw");
        String log = both(pair.server());

        assertThat(log.split("RDMA_Write BW Test")[1].split("-{20}")[0])
                .containsPattern("Link type +: (IB|Ethernet)\n");
        assertThat(Pattern.compile("(\\d+)\\s+(\\d+)\\s+([\\d.]+)\\s+([\\d.]+)\\s+([\\d.]+)")
                        .matcher(log)
                        .results()
                        .findFirst())
                .hasValueSatisfying(row -> assertThat(Double.valueOf(row.group(4)))
                        .isCloseTo(pair.client().onlyRow()[3], within(0.011)));
    }

    @Test
    void k8sNetperf() {
        Outcome client = Rig.IDEAL
                .run(ours("ib_write_bw -x 3 -F -D 1").under("stdbuf -oL -eL"))
                .assertSucceeded()
                .client();

        assertThat(words(both(client), "^(?!.*(#bytes|---))\\s*\\d", 4)).isEqualTo(column(client, 3));
    }

    @Test
    void rocmValidationSuite() {
        Outcome client =
                run("ib_send_bw -x 3 --report_gbits -b -F -D 1 -s 8192 -q 4").client();

        assertThat(words(both(client), "8192(\\s+" + NUMBER + "){4}", 4)).isEqualTo(column(client, 3));
        assertThat(both(client)).doesNotContainIgnoringCase("error", "fail");
    }

    @Test
    void rpma() {
        Outcome bandwidth = run("ib_read_bw --size=256 --qp=2 --tx-depth=4 --report_gbits --iters=100")
                .client();
        Outcome latency =
                run("ib_read_lat --size=256 --perform_warm_up --iters=100").client();

        String firstFour = "(" + NUMBER + " +){3}" + NUMBER;
        assertThat(words(bandwidth.out(), firstFour + "\\s+" + NUMBER, 4)).isEqualTo(column(bandwidth, 3));
        assertThat(words(latency.out(), firstFour + "(\\s+" + NUMBER + "){5}", 9))
                .isEqualTo(column(latency, 8));
        Rig.IDEAL
                .startClient(Launch.inProcess("ib_read_bw --timeout 1"), Ports.next())
                .await()
                .assertFailed(1, "Unable to init the socket connection");
    }

    @Test
    void azureKubernetesGivesItsServerNoCount() {
        Launch test = Launch.inProcess("ib_read_bw -a -F --report_gbits -q 1");

        assertThat(Rig.IDEAL
                        .run(test, test.with("-n", 5000))
                        .assertSucceeded()
                        .client()
                        .rows())
                .hasSize(23);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ib_send_bw -c UD",
                "ib_write_bw -w 100M",
                "ib_read_lat -y 10G",
                "ib_atomic_lat -F -t 1024 -S 2 -u 18"
            })
    void avocadoReadsOnlyTheStatus(String test) {
        Rig.IDEAL.run(Launch.inProcess(test + " -i 1")).assertSucceeded();
    }
}
