package rdmabench.cli.perftest;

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
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.cli.rig.Ports;
import rdmabench.cli.rig.Rig;
import rdmabench.cli.rig.Running;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Where perftest gives a wrong answer, or none. */
@Tag("ideal")
class VerdictTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "ib_write_bw -y 100000, --limit_msgrate is missed at 65536 bytes",
        "ib_send_bw -y 10G, --limit_msgrate is missed",
        "ib_atomic_bw -w 1000000, --limit_bw is missed at 8 bytes",
        "ib_read_bw -a -n 100 --report_gbits -w 20, --limit_bw is missed at 2 bytes"
    })
    void aMissedLimitFailsBothEnds(String test, String message) {
        Rig.Pair pair = Rig.IDEAL.run(Launch.inProcess(test));

        assertThat(pair.client().assertFailed(1, message).rows()).isNotEmpty();
        if (!test.contains(" -a ")) {
            pair.server().assertFailed(1, message);
        }
    }

    @Test
    void limitsThatAreMetPass() {
        Rig.IDEAL.run(Launch.inProcess("ib_write_bw -w 1 -y 0.0001")).assertSucceeded();
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"ib_write_bw", "ib_send_bw"})
    void anEndlessRunMeasuresEachDirection(String command) {
        Launch test = Launch.installed(command + " -b --run_infinitely -D 1 --rate_units=p --burst_size=1");
        int port = Ports.next();
        try (Running server = Rig.IDEAL.startServer(test.with("--rate_limit=100"), port);
                Running client = Rig.IDEAL.startClient(test.with("--rate_limit=1000"), port)) {
            client.awaitUntil("printed two rows", () -> client.output().split("\n 65536 ").length > 2)
                    .signal("TERM");

            assertThat(client.await().assertSucceeded().rows().getLast()[4] * 1e6)
                    .isBetween(1020.0, 1500.0);
            assertThat(server.await().rows().getFirst()[4] * 1e6).isBetween(500.0, 1500.0);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"INSTALLED", "IN_PROCESS"})
    void stoppingAnEndlessClientEndsItsPassiveServer(Launch.Kind kind) {
        int port = Ports.next();
        try (Running server = Rig.IDEAL.startServer(
                        Launch.of(kind, kind == Launch.Kind.INSTALLED ? "ib_read_bw --run_infinitely" : "ib_read_bw"),
                        port);
                Running client = Rig.IDEAL.startClient(Launch.installed("ib_read_bw --run_infinitely -D 1"), port)) {
            client.awaitOutput("\n 65536 ").signal("INT");

            assertThat(client.await().assertSucceeded().out()).contains(" User stopped traffic");
            assertThat(server.await().assertSucceeded().out())
                    .contains(" Client closed connection")
                    .doesNotContain("\n 65536 ");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ib_read_bw --output=bandwidth, bw_avg", "ib_read_bw --output=message_rate, msgRate_avg",
        "ib_read_lat --output=latency, avg_lat", "ib_read_bw -b --report-both, BW_average"
    })
    void theJsonIsValidAndHoldsTheFirstFigurePrinted(String test, String key) {
        Path file = folder.resolve("result.json");

        Outcome client = Rig.IDEAL
                .run(Launch.inProcess(test), Launch.inProcess(test).with("--out_json", "--out_json_file", file))
                .assertSucceeded()
                .client();

        assertThat(JsonMapper.shared().readTree(file).get("results").get(key).asDouble())
                .isEqualTo(
                        test.contains("--output")
                                ? Double.parseDouble(client.out())
                                : client.rows().getFirst()[3]);
    }

    @Test
    void aSweepsJsonKeepsEverySizeAndItsUsualKeysOnce() throws IOException {
        Path file = folder.resolve("result.json");
        Launch test = Launch.inProcess("ib_read_bw -a -n 10");

        Outcome client = Rig.IDEAL
                .run(test, test.with("--out_json", "--out_json_file", file))
                .assertSucceeded()
                .client();

        JsonNode json = JsonMapper.shared().readTree(file);
        assertThat(json.get("all_sizes")
                        .valueStream()
                        .map(size -> size.get("average").asDouble()))
                .hasSize(23)
                .isEqualTo(client.rows().stream().map(row -> row[3]).toList());
        assertThat(json.get("results").get("MsgSize").asInt()).isEqualTo(8 << 20);
        assertThat(Files.readString(file)).containsOnlyOnce("BW_average");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ib_write_bw         | ib_read_bw             | verb mismatch
            ib_send_bw -s 4096  | ib_send_bw -s 1024     | --size mismatch
            ib_write_bw -s 4096 | ib_write_bw -s 8192    | --size mismatch
            ib_send_bw -n 10    | ib_send_bw -n 20 -q 2  | --qp mismatch
            ib_send_lat -n 10   | ib_send_lat -n 20      | --iters mismatch
            ib_write_bw         | ib_write_bw -b         | --bidirectional mismatch
            ib_write_bw         | ib_write_bw --reversed | --reversed mismatch
            ib_send_bw          | ib_send_bw -D 1        | run length mismatch
            ib_send_bw -c UC    | ib_send_bw             | --connection mismatch
            ib_write_bw         | ib_write_lat           | test mismatch
            ib_write_bw         | ib_write_bw --data_validation | --data_validation mismatch
            """)
    void harmfulDifferencesAreNamedAtBothEnds(String server, String client, String message) {
        Rig.Pair pair = Rig.IDEAL.run(Launch.inProcess(server), Launch.inProcess(client));

        pair.server().assertFailed(1, message);
        pair.client().assertFailed(1, message);
    }

    @ParameterizedTest
    @CsvSource({
        "ib_write_bw, -n 10",
        "ib_write_bw, -s 64",
        "ib_read_lat, -D 1",
        "ib_send_bw, -t 4 -x 0",
        "ib_read_bw, --dont_xchg_versions"
    })
    void harmlessDifferencesAreAllowed(String test, String clientOnly) {
        Rig.IDEAL
                .run(Launch.inProcess(test), Launch.inProcess(test + " " + clientOnly))
                .assertSucceeded()
                .client()
                .onlyRow();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ib_write_bw", "ib_read_bw", "ib_write_bw -b"})
    void validationFindsOneFlippedByte(String test) {
        Launch launch = Launch.installed(test + " --data_validation --data_validation_debug -s 4096 -n 600 -q 2")
                .nic("COPY_UP_TO=4096");

        Rig.Pair clean = Rig.IDEAL.run(launch).assertSucceeded();
        Rig.Pair flipped = Rig.IDEAL.run(launch, launch.nic(test.contains("read") ? "FLIP=401:77:2" : "FLIP=801:77:2"));

        assertThat(clean.server().out() + clean.client().out()).contains("VALIDATION: PASSED - 1200 messages");
        assertThat(clean.client().err()).contains("validation: each QP has");
        assertThat(flipped.server().err() + flipped.client().err()).contains("QP 1, message 400, offset 77");
        assertThat(List.of(flipped.server(), flipped.client()))
                .allMatch(end -> end.status() == 1 && end.rows().isEmpty());
    }

    @Test
    void validationTellsThatItNeedsTwoOfOurs() {
        Rig.IDEAL
                .run(Launch.perftest("ib_read_bw"), Launch.inProcess("ib_read_bw --data_validation"))
                .client()
                .assertFailed(1, "only between two rdmabench ends");
    }

    @ParameterizedTest
    @CsvSource({
        "ib_send_bw -c UD, only 990 of 1000 messages arrived",
        "ib_write_bw -c UC --write_with_imm -n 1000, only 990 of 1000 messages arrived"
    })
    void aCountedRunFailsWhenMessagesAreLost(String test, String message) {
        Rig.Pair pair =
                Rig.IDEAL.run(Launch.inProcess(test), Launch.installed(test).nic("DROP_EVERY=100"));

        assertThat(pair.server().assertFailed(1, message).rows()).isEmpty();
        assertThat(pair.client().assertFailed(1, "the peer").rows()).isEmpty();
    }

    @Test
    void aTimedRunCountsOnlyWhatArrived() {
        String test = "ib_send_bw -c UD -D 1 -Q 1 --rate_limit=2000 --rate_units=p --burst_size=1";

        Rig.Pair pair = Rig.IDEAL
                .run(Launch.inProcess(test), Launch.installed(test).nic("DROP_EVERY=2"))
                .assertSucceeded();

        assertThat(pair.client().onlyRow()).isEqualTo(pair.server().onlyRow());
        assertThat(pair.client().onlyRow()[4] * 1e6).isLessThan(1500);
        assertThat(List.of(pair.server().err(), pair.client().err()))
                .allMatch(warning -> warning.contains("the peer were lost"));
    }

    @ParameterizedTest
    @CsvSource({"-n 100 --timeout=1, were lost", "-D 2, no answer came for the last"})
    void aLostPingEndsTheRunWithoutARow(String length, String message) {
        String test = "ib_send_lat -c UD " + length;

        Rig.Pair pair =
                Rig.IDEAL.run(Launch.inProcess(test), Launch.installed(test).nic("DROP_EVERY=50"));

        assertThat(pair.server().err() + pair.client().err()).contains(message);
        assertThat(List.of(pair.server(), pair.client()))
                .allMatch(end -> end.status() == 1 && end.rows().isEmpty());
    }

    @Test
    void writesThatNobodyCountsSaySo() {
        assertThat(Rig.IDEAL
                        .run(Launch.inProcess("ib_write_bw -c UC"))
                        .assertSucceeded()
                        .client()
                        .err())
                .contains("nothing confirms that these UC messages arrive");
    }

    @Tag("slow")
    @Test
    void aPauseAtTheStartOfTheWindowDoesNotRaiseTheRate() {
        Launch test =
                Launch.installed("ib_write_bw -D 4 -f 1 -s 8M --report_gbits").nic("GBPS=10");
        int port = Ports.next();
        try (Running server = Rig.IDEAL.startServer(test, port);
                Running client = Rig.IDEAL.startClient(test, port)) {
            client.awaitOutput("#bytes");
            Launch.shell("sleep 0.7; kill -STOP $0; sleep 0.8; kill -CONT $0")
                    .with(client.pid())
                    .run();

            assertThat(client.await().assertSucceeded().onlyRow()[3]).isLessThan(10.2);
        }
    }

    @Test
    void aRunOfOneRoundTripReadsItsTrueRate() {
        // All 100 messages are posted at once, and complete after a round trip of 0.4 s.
        Launch test = Launch.installed("ib_write_bw -s 8 -n 100 -Q 1").nic("LATENCY_NS=200000000");

        assertThat(Rig.IDEAL.run(test).assertSucceeded().client().onlyRow()[4] * 1e6)
                .isBetween(200.0, 250.5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-n 5", "-n 6 -l 3", "-n 5 -q 2 --threads 2"})
    void aShortRunNeverReadsAboveTheLink(String options) {
        Launch test =
                Launch.installed("ib_write_bw -s 1M --report_gbits " + options).nic("GBPS=10");

        double[] row = Rig.IDEAL.run(test).assertSucceeded().client().onlyRow();

        assertThat(row[3]).isPositive().isLessThanOrEqualTo(row[2]);
        assertThat(row[2]).isLessThanOrEqualTo(10);
    }

    @Test
    void aLimitedRunArrivesAtItsLimit() {
        Rig.Pair pair = Rig.IDEAL
                .run(Launch.inProcess("ib_send_bw -n 130 --rate_limit 0.1 --report_gbits"))
                .assertSucceeded();

        assertThat(pair.server().onlyRow()[3]).isBetween(0.05, 0.15);
    }

    @Tag("slow")
    @Test
    void longPausesOfTheLimiterAreNotBlamedOnTheLink() {
        Rig.IDEAL
                .run(Launch.inProcess("ib_send_bw -D 3 --rate_limit 0.05 --burst_size 128"))
                .assertSucceeded();

        Rig.IDEAL
                .run(Launch.inProcess("ib_write_bw -D 1 --rate_limit 0.01 --burst_size 128"))
                .client()
                .assertFailed(1, "too short for this --rate_limit");
    }

    @Test
    void anEndlessRunThatPrintedNoRowMeetsNoLimit() {
        int port = Ports.next();
        try (Running server = Rig.IDEAL.startServer(Launch.inProcess("ib_read_bw"), port);
                Running client =
                        Rig.IDEAL.startClient(Launch.installed("ib_read_bw --run_infinitely -D 600 -w 1"), port)) {
            client.awaitOutput("#bytes").signal("INT");

            assertThat(client.await().status()).isEqualTo(1);
        }
    }
}
