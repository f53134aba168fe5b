package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Ports;
import rdmabench.cli.rig.Rig;
import rdmabench.cli.rig.Running;
import rdmabench.os.Deadline;

/** Peers that die, freeze, come early or are no peers at all, and signals and output that fails. */
@Tag("ideal")
class ControlFaultTest {
    private static final Duration AFTER_A_DEATH = Duration.ofSeconds(2);
    private static final List<byte[]> SCRIPT = ScriptedPeer.script("6.29", 320);
    private static final Launch TEST = Launch.inProcess("ib_read_lat -n 10");

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPeerThatDiesAfterAnyExchange(boolean isClient) throws IOException {
        for (int exchanges = 1; exchanges < SCRIPT.size(); exchanges++) {
            try (ScriptedPeer peer = ScriptedPeer.meet(isClient, "")) {
                peer.play(SCRIPT.subList(0, exchanges));
                peer.hangUp();

                assertThat(peer.ours
                                .await(AFTER_A_DEATH)
                                .assertFailed(1, "the peer closed the control connection")
                                .rows())
                        .isEmpty();
            }
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({"true, 1", "true, 7", "true, 10", "false, 0", "false, 5"})
    void aPeerThatFreezesInTheHandshake(boolean isClient, int exchanges) throws IOException {
        try (ScriptedPeer peer = ScriptedPeer.meet(isClient, "--timeout=1")) {
            peer.play(SCRIPT.subList(0, exchanges));

            peer.ours.await(Duration.ofSeconds(5)).assertFailed(1, "did not answer within 1", "frozen");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ib_write_bw, INSTALLED, true",
        "ib_send_bw, INSTALLED, false",
        "ib_send_bw, C_PERFTEST, false",
        "ib_write_lat, INSTALLED, false",
        "ib_send_lat -e, INSTALLED, true",
        "ib_send_lat, C_PERFTEST, true"
    })
    void aPeerKilledInTheRun(String test, Launch.Kind victimKind, boolean victimServes) {
        Kill.midRun(Rig.IDEAL, test + " -D 60", victimKind, victimServes, AFTER_A_DEATH);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ib_write_bw -n 4000000000", "ib_read_lat -D 60", "ib_write_bw --run_infinitely"})
    void aPassiveServerWaitsForALongRunButNotForAFrozenClient(String test) {
        int port = Ports.next();
        try (Running server = Rig.IDEAL.startServer(Launch.inProcess(test + " --timeout=1"), port);
                Running client = Rig.IDEAL.startClient(Launch.installed(test).nic("GBPS=100"), port)) {
            Kill.awaitTraffic(client);
            Deadline.after(Duration.ofSeconds(1)).await();
            assertThat(server.hasEnded()).as(server.output()).isFalse();
            client.signal("STOP");

            server.await(Duration.ofSeconds(5)).assertFailed(1, "did not answer within 1", "frozen");
        }
    }

    @Test
    void aTwoWayEndWaitsForASlowerPeer() {
        Launch test = Launch.installed("ib_write_bw -b -n 4000 --timeout=1");

        Rig.IDEAL.run(test.nic("GBPS=1"), test).assertSucceeded();
    }

    @Test
    void aClientWaitsForItsServer() {
        int port = Ports.next();
        try (Running client = Rig.IDEAL.startClient(TEST, port)) {
            Deadline.after(Duration.ofMillis(500)).await();
            TEST.with("-p", port).run().assertSucceeded();

            client.await().assertSucceeded().onlyRow();
        }
    }

    @Test
    void strangersNeitherUseUpNorBlockAServer() throws IOException {
        int port = Ports.next();
        InetAddress here = InetAddress.getLoopbackAddress();
        try (Running server = Rig.IDEAL.startServer(TEST, port);
                Socket _ = new Socket(here, port);
                Socket browser = new Socket(here, port)) {
            new Socket(here, port).close();
            browser.getOutputStream().write(ScriptedPeer.ascii("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"));

            Rig.IDEAL.startClient(TEST, port).await().assertSucceeded().onlyRow();
            server.await().assertSucceeded();
        }
    }

    @Test
    void aBusyPortIsNamed() throws IOException {
        try (ServerSocket other = new ServerSocket(Ports.next(), 1, InetAddress.getLoopbackAddress())) {
            TEST.with("-p", other.getLocalPort())
                    .run()
                    .assertFailed(1, "Couldn't listen to port " + other.getLocalPort(), "in use");
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({
        "ib_send_bw -n 5 --rate_limit=2 --rate_units=p, true",
        "ib_read_bw -D 2, true",
        "ib_send_lat -n 5 --latency_gap=300000, false"
    })
    void aSlowRunOutlastsTheTimeout(String test, boolean onlyTheClientKnows) {
        Launch client = Launch.inProcess(test + " --timeout=1");
        Launch server =
                onlyTheClientKnows ? Launch.inProcess(test.replaceAll(" (--rate|-D).*", "") + " --timeout=1") : client;

        Rig.IDEAL.run(server, client).assertSucceeded().client().onlyRow();
    }

    @ParameterizedTest
    @CsvSource({"INT, ib_write_bw -D 60", "TERM, ib_send_lat -D 60"})
    void aSignalStopsARun(String signal, String test, @TempDir Path folder) {
        int port = Ports.next();
        Launch signalled = Launch.installed(test).with("--out_json", "--out_json_file", folder.resolve("result.json"));
        try (Running server = Rig.IDEAL.startServer(Launch.inProcess(test), port);
                Running client = Rig.IDEAL.startClient(signalled, port)) {
            client.awaitOutput("#bytes").signal(signal);

            assertThat(client.await(Duration.ofSeconds(1)).status()).isNotZero();
            server.await(AFTER_A_DEATH).assertFailed(1, "the peer closed");
            assertThat(folder).isEmptyDirectory();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            >/dev/full;                                cannot write to standard output
            -U -n 100000 | head -c 1;                  cannot write to standard output
            --out_json --out_json_file=/dev/full;      cannot write /dev/full: No space left
            """)
    void outputThatCannotBeWrittenIsAnError(String ending, String cause) {
        int port = Ports.next();
        try (Running _ = Rig.IDEAL.startServer(TEST, port)) {
            String command = "\"$0\" -d ideal1 -p " + port + " 127.0.0.1 " + ending;

            Launch.of(Launch.Kind.SYSTEM, "bash -o pipefail -c")
                    .with(command, Launch.INSTALLED.resolve("ib_read_lat"))
                    .run()
                    .assertFailed(1, cause);
        }
    }

    @Test
    void aFileNameThatIsNotUtf8GivesAClearError() {
        Launch.shell("exec \"$0\" --payload_file_path \"$(printf '\\377')\"")
                .with(Launch.INSTALLED.resolve("ib_read_bw"))
                .env("LC_ALL", "C")
                .run()
                .assertFailed(1, "cannot read", "no such file or folder");
    }
}
