package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.Calls;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.cli.rig.Pairing;
import rdmabench.cli.rig.Ports;
import rdmabench.cli.rig.Rig;
import rdmabench.cli.rig.Running;
import rdmabench.os.Affinity;
import rdmabench.os.Sysfs;

/** The effect of each option that {@link RecordedCallsTest} cannot compare with Debian's perftest. */
@Tag("ideal")
class OptionEffectTest {
    @TempDir
    Path folder;

    private static Rig.Pair run(String line) {
        return Rig.IDEAL.run(Launch.inProcess(line)).assertSucceeded();
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            LINK=roce;    ib_read_bw -q 3 --flow_label=5,9;   qp=1 .*flow_label=5.* qp=2 .*flow_label=9.* qp=3 .*flow_label=5
            LINK=roce;    ib_read_bw;                         dgid=ipv4 sgid_index=9
            LINK=roce;    ib_read_bw --ipv6;                  dgid=ipv6 sgid_index=5
            LINK=ib-grh;  ib_read_bw;                         is_global=1
            LINK=ib;      ib_read_bw --retry_count=3;         retry_cnt=3
            LINK=ib;      ib_read_bw --no_lock;               alloc_td.* create_cq [^/]* pd=2 .* create_qp [^/]* pd=2
            LINK=ib;      ib_read_bw --use-null-mr;           post_send [^/]*/1 [^/]* local=null
            LINK=ib;      ib_read_bw --cqe_poll=5;            poll_cq cq=1 entries=5
            LINK=ib;      ib_read_bw -n 3000;                 poll_cq cq=1 entries=64
            LINK=ib;      ib_read_bw -n 3000 --disable_dynamic_polling; poll_cq cq=1 entries=16
            LINK=ib;      ib_read_bw -t 4 --perform_warm_up;  request=12 (?!.*request=13)
            LINK=ib;      ib_write_bw --write_with_imm;       opcode=RDMA_WRITE_WITH_IMM
            LINK=ib;      ib_send_lat --send_with_imm;        opcode=SEND_WITH_IMM
            LATENCY_NS=1000000; ib_write_lat --write_with_imm -e; req_notify_cq.* get_cq_event
            LINK=ib;      ib_write_bw -I 64 -s 64;            flags=\\S*INLINE
            LINK=roce;    ib_send_bw -g -x 5 -M 255:1:0:0:0:0:0:0:0:0:0:0:0:0:0:7; create_ah [^/]*dgid=ff01\\S*07
            VENDOR_ID=0x2c9 MAX_INLINE=60;                ib_write_lat; max_inline_data=60 sq_sig_all=0 modify_qp
            VENDOR_ID=0x2c9 MAX_INLINE=60 CLAMP_INLINE=1; ib_write_lat -s 64; flags=SIGNALED num_sge
            """)
    void showsInTheClientsCalls(String nic, String test, String pattern) throws IOException {
        Launch launch =
                Launch.installed(test.contains(" -n ") ? test : test + " -n 8").nic(nic);

        assertThat(String.join(" ", Calls.of(launch, folder).client())).containsPattern(pattern);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ib_send_lat -c XRC",
                "ib_write_lat -c XRC",
                "ib_send_bw -b -c XRC -q 2",
                "ib_write_bw -b --write_with_imm -a"
            })
    void runsBetweenTwoOfOurs(String test) {
        Rig.Pair pair = run(test + " -n 8");

        assertThat(pair.server().rows())
                .isNotEmpty()
                .hasSameSizeAs(pair.client().rows());
    }

    @Test
    void iwarpSendsWaitForCredits() {
        for (Pairing pairing : Pairing.WITH_C) {
            String line = "ib_send_bw -F -s 64 -n 200 -r 16";
            Launch ours = Launch.installed(line).nic("LINK=iwarp COPY_UP_TO=64");
            Launch theirs = Launch.perftest(line).nic("LINK=iwarp COPY_UP_TO=64");

            Rig.Pair pair = pairing == Pairing.C_SERVER ? Rig.IDEAL.run(theirs, ours) : Rig.IDEAL.run(ours, theirs);

            assertThat(pairing.ours(pair.assertSucceeded()).onlyRow()[1]).isEqualTo(200);
        }
    }

    /** A busy machine can only lower a rate, so the floor is loose. */
    @ParameterizedTest
    @CsvSource({
        "--rate_limit=1000 --rate_units=p, 1000",
        "--rate_limit=62.5 --rate_units=M --burst_size=1, 1000",
        "--rate_limit=0.524288 --rate_limit_type=SW, 1000"
    })
    void theSoftwareLimiterHoldsTheRate(String options, double messagesPerSecond) {
        assertThat(run("ib_read_bw -n 300 " + options).client().onlyRow()[4] * 1e6)
                .isBetween(messagesPerSecond / 3, messagesPerSecond + 1);
    }

    /** Of 200 messages a second, the second burst of 150 is due at 1.5 s, when the run is over. */
    @Test
    void messagesLeaveInBursts() {
        assertThat(run("ib_read_bw -D 1 --rate_limit=200 --rate_units=p --burst_size=150")
                        .client()
                        .onlyRow()[1])
                .isEqualTo(150);
    }

    @Test
    void aLatencyGapLengthensEverySample() {
        assertThat(run("ib_read_lat -n 10 --latency_gap=2000").client().onlyRow()[2])
                .isGreaterThanOrEqualTo(2000);
    }

    @Test
    void aMarginIsNotCounted() {
        assertThat(run("ib_read_bw -D 3 -f 1 --rate_limit=1000 --rate_units=p --burst_size=1")
                        .client()
                        .onlyRow()[1])
                .isBetween(500.0, 1500.0);
    }

    @Test
    void noPeakLeavesTheColumnAtZero() {
        assertThat(run("ib_read_bw").client().onlyRow()[2]).isPositive();
        assertThat(run("ib_read_bw -N").client().onlyRow()[2]).isZero();
    }

    @Test
    void gigabitsAndMebibytesDescribeTheSameRun() {
        Rig.Pair pair = Rig.IDEAL
                .run(Launch.inProcess("ib_read_bw"), Launch.inProcess("ib_read_bw --report_gbits"))
                .assertSucceeded();

        assertThat(pair.server().onlyRow()[3] * (1 << 20) * 8 / 1e9)
                .isCloseTo(pair.client().onlyRow()[3], within(0.011));
    }

    @Test
    void bothDirectionsAndBothPortsAddUp() {
        List<double[]> directions = run("ib_read_bw -b --report-both").client().rows();
        double[] ports = Rig.IDEAL
                .run(Launch.installed("ib_read_bw -O --report-per-port -D 1").nic("PORTS=2"))
                .client()
                .onlyRow();

        assertThat(directions.get(1)[3] + directions.get(2)[3])
                .isCloseTo(directions.get(0)[3], within(0.02));
        assertThat(ports[5] + ports[7]).isCloseTo(ports[3], within(0.02));
        assertThat(ports[7]).isCloseTo(ports[5], withinPercentage(10));
    }

    @Test
    void theListsHoldEverySample() {
        Outcome client = run("ib_read_lat -n 50 -U -H").client();
        List<Double> samples = client.out()
                .lines()
                .filter(line -> line.matches("\\d+, .*"))
                .map(line -> Double.valueOf(line.split(", ")[1]))
                .toList();

        assertThat(samples.subList(49, samples.size()))
                .isSorted()
                .containsExactlyInAnyOrderElementsOf(samples.subList(0, 49));
        assertThat(samples.getLast()).isCloseTo(client.onlyRow()[3], withinPercentage(10));
    }

    @Test
    void cyclesAreHundredsToTheMicrosecond() {
        assertThat(run("ib_read_lat -n 10 --latency_gap=1000 -C").client().onlyRow()[2])
                .isGreaterThan(10 * 1000);
    }

    @Test
    void outputPrintsOneBareFigure() {
        assertThat(run("ib_read_lat --output=latency").client().out()).matches("\\d+\\.\\d{6}\n");
    }

    @Test
    void cpuUtilisationSeesTheSpinningLoop() {
        assertThat(run("ib_read_lat -D 1 --cpu_util").client().onlyRow()[4]).isBetween(0.01, 100.0);
    }

    @Test
    void aPingPongOnOneGroupIsRefused() {
        Launch test = Launch.installed("ib_send_lat -g -x 5 -M 255:1:0:0:0:0:0:0:0:0:0:0:0:0:0:7")
                .nic("LINK=roce");

        Rig.IDEAL.run(test).client().assertFailed(1, "the same --MGID");
    }

    @Test
    void pinnedCoresAndWaitingBeforeReleaseShowInTheProcess() throws IOException {
        int cpu = Affinity.get().length() - 1;
        int port = Ports.next();
        try (Running _ = Rig.IDEAL.startServer(Launch.inProcess("ib_read_lat"), port);
                Running client = Rig.IDEAL.startClient(
                        Launch.installed("ib_read_lat --wait_destroy=60 --pin_cores=" + cpu), port);
                Stream<Path> threads = Files.list(Path.of(
                        "/proc/" + client.awaitOutput("Waiting 60 seconds").pid() + "/task"))) {
            assertThat(threads.map(thread -> Sysfs.HOST
                            .readField(thread + "/status", "Cpus_allowed_list")
                            .orElse("")))
                    .contains(Integer.toString(cpu));
        }
    }

    @Test
    void aSourceAddressIsTheOnlyOneThatListens() {
        int port = Ports.next();
        try (Running server = Launch.inProcess("ib_read_lat --bind_source_ip=127.0.0.2 -p " + port)
                .start()
                .awaitOutput("Waiting")) {
            Launch client = Launch.inProcess("ib_read_lat -d ideal1 --timeout=1 -p " + port);

            client.with("127.0.0.1").run().assertFailed(1, "Couldn't connect");
            client.with("127.0.0.2").run().assertSucceeded();
            server.await().assertSucceeded();
        }
    }

    @Test
    void aConnectionlessServerCountsWhatOthersSendToTheGroup() {
        Launch test = Launch.installed("ib_send_bw -g -x 5 -s 512").nic("LINK=roce");
        try (Running listener = test.with("--connectionless", "--run_infinitely", "-D", 1)
                .start()
                .awaitOutput("#bytes")) {
            Rig.IDEAL
                    .run(test.with("-n", 100, "--rate_limit=500", "--rate_units=p", "--burst_size=1"))
                    .assertSucceeded();
            listener.awaitOutput("\n 512 ").signal("INT");

            assertThat(listener.await().assertSucceeded().rows()).anyMatch(row -> row[1] > 0);
        }
    }

    @Test
    void anOptionWithoutEffectSaysSo() {
        assertThat(run("ib_read_bw --cpu_util --tclass=8").client().err())
                .contains(
                        "--cpu_util has no effect without --duration",
                        "--tclass and --flow_label have no effect on InfiniBand");
    }
}
