package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.model.Flow;
import rdmabench.model.Latency;

/** Verdicts on links whose true rate and delay are known. */
@Tag("ideal")
class CheckTest {
    private static final String EDR = "ACTIVE_SPEED=32 LATENCY_NS=2000 ";
    private static final String HEALTHY = EDR + "GBPS=100 ";

    private static Judged check(String serverSettings, String clientSettings, String options) {
        try (Served server = Served.ideal(serverSettings)) {
            return Judged.run(server.idealClient("check -d ideal0 " + options, clientSettings));
        }
    }

    private static Judged loopback(String settings, String options) {
        return Judged.run(Launch.installed("check --loopback " + options).nic(Served.COPYING + settings));
    }

    @Test
    void aHealthyLinkPassesWithItsTrueFiguresOnOneScreen() {
        Judged run = check(HEALTHY, HEALTHY, "").assertPassed();
        assertThat(run.text())
                .startsWith("PASS: link trained at 100 Gb/s (4X EDR)")
                .contains("wire ceiling", "unknown: link errors")
                .doesNotContain("\033");
        assertThat(run.text().lines().takeWhile(line -> !line.startsWith("WARN")))
                .hasSizeLessThan(24);
        for (Flow flow : List.of(Flow.A_TO_B, Flow.B_TO_A)) {
            assertThat(run.bandwidth("write", flow).gbps()).isBetween(97.0, 100.2);
            assertThat(run.bandwidth("read", flow).gbps()).isBetween(97.0, 100.6);
            assertThat(run.bandwidth("send", flow).gbps()).isBetween(97.0, 100.6);
        }
        assertThat(run.bandwidth("write", Flow.BOTH).gbps()).isBetween(190.0, 200.4);
        assertThat(run.bandwidth("fetch_and_add", Flow.A_TO_B).messagesPerSecond())
                .isPositive();
        assertThat(run.link().measurements().stream().flatMap(each -> each.latency().stream()))
                .hasSize(4)
                .allSatisfy(latency -> assertThat(latency.typicalUs()).isGreaterThan(latency.oneWay() ? 1.99 : 3.99))
                .extracting(Latency::oneWay)
                .containsExactly(true, true, false, false);
        assertThat(run.link().bitErrorRate()).as("the counters cannot be read").isEmpty();
    }

    @Test
    void aLinkThatIsSlowOneWayFailsThatWay() {
        Judged run = check(EDR + "GBPS=60", HEALTHY, "");
        assertThat(run.assertFailed("slow-writes").host()).isEqualTo("127.0.0.1");
        assertThat(run.failures()).hasSize(1);
        assertThat(run.bandwidth("write", Flow.B_TO_A).gbps()).isBetween(58.0, 60.1);
        assertThat(run.bandwidth("read", Flow.B_TO_A).gbps()).isLessThan(60.1);
    }

    @Test
    @Tag("slow")
    void aSlowLinkThatLooksHealthyFailsUnlessTheMarkIsLowered() {
        String slow = EDR + "GBPS=85";
        assertThat(check(slow, slow, "").failures()).containsExactly("slow-writes", "slow-writes");
        check(slow, slow, "--min-percent 70").assertPassed();
    }

    @Test
    @Tag("slow")
    void twentyRunsInARowPass() {
        try (Served server = Served.ideal(HEALTHY)) {
            for (int run = 0; run < 20; run++) {
                assertThat(server.idealClient("check -d ideal0", HEALTHY)
                                .run()
                                .assertSucceeded()
                                .out())
                        .startsWith("PASS");
            }
        }
    }

    @Test
    @Tag("slow")
    void aLinkThatTrainedLowPassesOnlyWithANamedRateThatItMeets() {
        String narrow = EDR + "WIDTH=1X GBPS=25";
        loopback(narrow, "").assertFailed("narrow-link");
        assertThat(loopback(narrow, "--expect-gbps 22").assertPassed().text()).startsWith("PASS: loopback");
        Judged missed = loopback(narrow, "--expect-gbps 26");
        assertThat(missed.assertFailed("below-expected").remedy()).contains("can carry at most 24.8 Gb/s");
        missed.assertFailed("narrow-link");
        assertThat(check("ACTIVE_SPEED=4 GBPS=32", HEALTHY, "")
                        .assertFailed("rate-below-peer")
                        .host())
                .isEqualTo("127.0.0.1");
    }

    @Test
    @Tag("slow")
    void aMissedLatencyFailsAndALongerRunKeepsItsTimeline() {
        Judged run = loopback(HEALTHY, "--max-latency-us 1.5 --duration 3 --tcp");
        run.assertFailed("high-latency");
        assertThat(run.bandwidth("write", Flow.B_TO_A).windowSeconds().orElseThrow())
                .isGreaterThanOrEqualTo(1.5);
        assertThat(run.bandwidth("write", Flow.B_TO_A).overTime()).isNotEmpty();
        assertThat(run.text()).contains("[tcp-not-measured]");
    }

    @ParameterizedTest
    @Tag("slow")
    @CsvSource(delimiter = '|', textBlock = """
            FLIP=2:4096              | corrupt-data       |
            FAIL_AFTER=1             | packets-dropped    |
            FAIL_AFTER=100           | transfer-failed    |
            FAIL_VERB=create_cq:22   | set-up-failed      |
            PORT_STATE=INIT          | no-subnet-manager  |
            PKEYS=0xffff             | partition-mismatch | --pkey 0x8001
            """)
    void aFaultIsNamed(String setting, String code, String options) {
        loopback(HEALTHY + setting, options == null ? "" : options).assertFailed(code);
    }

    @Test
    @Tag("slow")
    void theTrafficGoesInTheNamedClassOnAnActivePort(@TempDir Path folder) throws IOException {
        Path record = folder.resolve("record");
        Judged run = check(
                HEALTHY + "PKEYS=0xffff,0x8002,0x8001 PORTS=2 PORT_STATE=DOWN,ACTIVE RECORD=" + record,
                HEALTHY + "PKEYS=0xffff,0x8001",
                "--min-percent 10 --sl 3 --tclass 106 --pkey 0x8001");
        assertThat(run.assertPassed().text())
                .contains("127.0.0.1 ideal0:2", "tclass 106 (DSCP 26), SL 3, P_Key 0x8001");
        List<String> calls = Files.readAllLines(record);
        assertThat(calls)
                .filteredOn(line -> line.contains("state=INIT"))
                .isNotEmpty()
                .allMatch(line -> line.contains("pkey_index=2"));
        assertThat(calls)
                .filteredOn(line -> line.contains("state=RTR"))
                .isNotEmpty()
                .allMatch(line -> line.contains("sl=3") && line.contains("traffic_class=106"));
        assertThat(calls)
                .filteredOn(line -> line.startsWith("reg_mr"))
                .noneMatch(line -> line.matches(".*REMOTE_.*REMOTE_.*"));
    }

    @Test
    @Tag("slow")
    void gidsAreMatchedByKindAndNotByIndex() {
        String roce = "ACTIVE_SPEED=32 GBPS=98 LINK=roce GIDS=";
        Judged run = check(
                        roce + "v1:link,v2:link,v2:ipv6",
                        roce + "v1:ipv4,v2:ipv4,-,v1:ipv6,v2:ipv6,v2:link",
                        "--min-percent 10")
                .assertPassed();
        assertThat(run.link().settings().get("GIDs")).doesNotContain("fe80").matches("[0-9a-f:]+ to [0-9a-f:]+");
    }

    @Test
    void onePortProvesNothingUnlessLoopbackWasAskedFor() {
        try (Served server = Served.start(Launch.inProcess("serve -d ideal0"), "127.0.0.1")) {
            Judged.run(server.client(Launch.inProcess("check -d ideal0")))
                    .assertCouldNotRun("proves nothing", "--loopback");
            Judged.run(server.client(Launch.inProcess("check --remote-dev ideal1")))
                    .assertCouldNotRun("no ideal1 to offer, only ideal0:1");
        }
    }

    @Test
    @Tag("slow")
    void aTerminalGetsProgressAndColour(@TempDir Path folder) {
        Outcome run = Launch.of(Launch.Kind.SYSTEM, "script -qec")
                .with(
                        Launch.INSTALLED.resolve("rdmabench") + " check --loopback --min-percent 10",
                        folder.resolve("typescript"))
                .env("TERM", "xterm")
                .nic(Served.COPYING + HEALTHY)
                .run();
        assertThat(run.assertSucceeded().out())
                .containsSubsequence("Running the probe", "Running the write test", "\033[1;32mPASS");
    }
}
