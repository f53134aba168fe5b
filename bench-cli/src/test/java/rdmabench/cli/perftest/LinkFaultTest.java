package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.cli.rig.Pairing;
import rdmabench.cli.rig.Ports;
import rdmabench.cli.rig.Rig;
import rdmabench.cli.rig.Running;
import rdmabench.cli.rig.SpareCable;
import rdmabench.os.Deadline;
import rdmabench.os.Resource;

/** Faults on a real RDMA stack. The limits allow for the emulated CPU. */
@Tag("rxe")
class LinkFaultTest {
    /** Below the default timeout, which must not be what ends the run. */
    private static final Duration AFTER_A_DEATH = Duration.ofSeconds(9);

    private static final Duration AFTER_A_CUT = Duration.ofSeconds(30);

    private static final String ENDLESS = " -n 5000000";

    private static void shell(String script) {
        Launch.shell(script).run().assertSucceeded();
    }

    /** One process changes both ends, so that the peer has no time to fail and say so over the half that still works. */
    private static void impair(String how) {
        shell("printf 'qdisc replace dev %s root netem " + how.replace("%", "%%") + "\\n' veth0 veth1 | tc -batch -");
    }

    /** Call it before the traffic: a packet that meets a new queueing discipline makes Soft-RoCE fail its queue pair. */
    private static Resource impaired(String how) {
        impair(how);
        return () -> shell("tc qdisc del dev veth0 root; tc qdisc del dev veth1 root");
    }

    @AfterEach
    void nothingIsLeftInTheKernel() {
        try (Running check = Launch.shell("""
                for attempt in $(seq 100); do
                  left=$(for kind in qp cq mr cm_id; do rdma resource show $kind; done | grep ' pid ') || exit 0
                  sleep 0.1
                done
                echo "$left"; exit 1""").start()) {
            check.await().assertSucceeded();
        }
    }

    @ParameterizedTest
    @CsvSource({"ib_write_bw -R, false", "ib_send_bw, true", "ib_send_lat -R, true"})
    void aKilledCPeer(String test, boolean victimServes) {
        Kill.midRun(Rig.RXE, test + ENDLESS, Launch.Kind.C_PERFTEST, victimServes, AFTER_A_DEATH);
    }

    @Tag("slow")
    @TestFactory
    Stream<DynamicTest> anyKilledPeer() {
        List<DynamicTest> tests = new ArrayList<>();
        for (String test : List.of("ib_write_bw", "ib_send_bw", "ib_write_lat", "ib_send_lat")) {
            for (String line : List.of(test + ENDLESS, test + ENDLESS + " -R")) {
                for (boolean serves : List.of(true, false)) {
                    // A JVM takes seconds to start here, so ours is the victim in a sample of the cases.
                    boolean ours = test.equals("ib_send_bw") == serves && test.endsWith("bw");
                    for (Launch.Kind kind : ours
                            ? List.of(Launch.Kind.C_PERFTEST, Launch.Kind.INSTALLED)
                            : List.of(Launch.Kind.C_PERFTEST)) {
                        tests.add(DynamicTest.dynamicTest(
                                kind + (serves ? " server " : " client ") + line,
                                () -> Kill.midRun(Rig.RXE, line, kind, serves, AFTER_A_DEATH)));
                    }
                }
            }
        }
        return tests.stream();
    }

    @ParameterizedTest
    @CsvSource({"BOTH_OURS, ib_write_bw -R"})
    void aCutCable(Pairing pairing, String test) {
        try (Resource _ = impaired("loss 0%")) {
            cutMidRun(pairing, test);
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({
        "BOTH_OURS, ib_write_bw",
        "C_CLIENT, ib_read_bw -R",
        "C_CLIENT, ib_read_bw",
        "C_SERVER, ib_send_lat -R",
        "BOTH_OURS, ib_send_bw -z"
    })
    void aCutCableInOtherPairings(Pairing pairing, String test) {
        aCutCable(pairing, test);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "198.51.100.1"})
    void aPulledCableEndsBothEndsWhereverTheControlConnectionRuns(String host) {
        Launch test = impatient(Launch.inProcess("ib_write_bw -x 1" + ENDLESS)).with("-p", Ports.next());
        try (SpareCable cable = new SpareCable();
                Running server = test.with("-d", "rxe_far").start().awaitOutput("Waiting");
                Running client = test.with("-d", "rxe_near", host).start()) {
            server.awaitOutput("#bytes");
            Kill.awaitTraffic(client);
            cable.unplug();

            assertThat(client.await(AFTER_A_CUT).assertFailed(1, "link").rows()).isEmpty();
            assertThat(server.await(AFTER_A_CUT)
                            .assertFailed(1, "control connection")
                            .rows())
                    .isEmpty();
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @EnumSource(names = {"C_SERVER", "C_CLIENT"})
    void aPeerKilledWhileRdmaCmConnects(Pairing pairing) {
        String line = "ib_write_bw -R -q 300 -t 8 -s 64" + ENDLESS;
        int port = Ports.next();
        try (Running server = Rig.RXE.startServer(pairing.server(line), port);
                Running client = Rig.RXE.startClient(pairing.client(line), port)) {
            Running ours = pairing == Pairing.C_SERVER ? client : server;
            Launch queuePairs = Launch.of(Launch.Kind.SYSTEM, "rdma resource show qp state RTS");
            ours.awaitUntil(
                    "began to connect", () -> queuePairs.run().out().lines().count() > 10);
            (ours == client ? server : client).signal("KILL");

            assertThat(ours.await(AFTER_A_DEATH).assertFailed(1, "the peer").out())
                    .doesNotContain("#bytes");
        }
    }

    private static void cutMidRun(Pairing pairing, String test) {
        String line = test + ENDLESS;
        int port = Ports.next();
        try (Running server = Rig.RXE.startServer(impatient(pairing.server(line)), port);
                Running client = Rig.RXE.startClient(impatient(pairing.client(line)), port)) {
            List<Running> ours = switch (pairing) {
                case BOTH_OURS -> List.of(server, client);
                case C_SERVER -> List.of(client);
                case C_CLIENT -> List.of(server);
            };
            ours.forEach(Kill::awaitTraffic);
            impair("loss 100%");

            for (Running end : ours) {
                assertThat(end.await(AFTER_A_CUT).assertFailed(1, "the link").rows())
                        .isEmpty();
            }
        }
    }

    private static Launch impatient(Launch launch) {
        return launch.kind() == Launch.Kind.C_PERFTEST ? launch : launch.with("--timeout=3");
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"", " -R"})
    void aServerFrozenInTheHandshake(String how) {
        int port = Ports.next();
        try (Running server = Rig.RXE.startServer(Launch.perftest("ib_send_bw" + how), port)) {
            server.signal("STOP");

            Rig.RXE
                    .startClient(impatient(Launch.inProcess("ib_send_bw" + how)), port)
                    .await()
                    .assertFailed(1, "3 s");
        }
    }

    @Test
    void aClientOverRdmaCmWaitsForItsServer() {
        shell("ip neighbour flush all");
        Launch test = Launch.inProcess("ib_read_lat -R -n 10");
        int port = Ports.next();
        try (Running client = Rig.RXE.startClient(test, port)) {
            Deadline.after(Duration.ofSeconds(1)).await();
            test.with("-d", "rxe0", "-p", port).run().assertSucceeded();

            client.await().assertSucceeded().onlyRow();
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @EnumSource
    void probesDoNotDisturbALongRunOverRdmaCm(Pairing pairing) {
        String line = "ib_read_bw -R -D 5 -s 4096";

        Rig.Pair pair = Rig.RXE
                .run(impatient(pairing.server(line)), impatient(pairing.client(line)))
                .assertSucceeded();

        assertThat(pairing.ours(pair).onlyRow()[1]).isPositive();
    }

    @Test
    void aLossyLinkSlowsRcAndShowsInTheCounters() {
        try (Resource _ = impaired("loss 1%")) {
            Launch test = Launch.inProcess("ib_write_bw -n 100 -W hw_counters/rcvd_seq_err,hw_counters/sent_pkts");

            assertThat(Rig.RXE.run(test).assertSucceeded().client().out())
                    .containsPattern("\thw_counters/rcvd_seq_err=[1-9]\\d*\n\thw_counters/sent_pkts=\\d{4,}\n\n");
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({"BOTH_OURS, ib_send_bw", "C_CLIENT, ib_send_bw", "C_SERVER, ib_send_lat"})
    void lostDatagramsAreCounted(Pairing pairing, String test) {
        String line = test + " -c UD -n 1000";
        int port = Ports.next();
        try (Resource _ = impaired("loss 2%");
                Running server = Rig.RXE.startServer(impatient(pairing.server(line)), port);
                Running client = Rig.RXE.startClient(impatient(pairing.client(line)), port)) {
            Outcome ours = (pairing == Pairing.C_SERVER ? client : server).await();

            assertThat(ours.assertFailed(1, " of 1000 messages arrived", "were lost")
                            .rows())
                    .isEmpty();
        }
    }

    @Test
    void unequalInterfaceMtus() {
        shell("ip link set veth0 mtu 1500");
        try (Resource _ = () -> shell("ip link set veth0 mtu 9000")) {
            Rig.Pair overTcp =
                    Rig.RXE.run(Launch.inProcess("ib_write_bw -n 20 -m 4096")).assertSucceeded();
            Rig.Pair overCm = Rig.RXE.run(Launch.inProcess("ib_write_bw -n 20 -R"));

            assertThat(overTcp.client().out()).contains("1024[B]");
            assertThat(overTcp.server().err()).contains("--mtu is above the port's active MTU");
            overCm.server().assertFailed(1, "both network interfaces need the same MTU");
            overCm.client().assertFailed(1, "it must be the same at both");
        }
    }

    @Tag("slow")
    @Test
    void aLowLockedMemoryLimitIsNamed() {
        Launch limited =
                Launch.installed("ib_write_bw -a").under("prlimit --memlock=1048576 setpriv --bounding-set=-ipc_lock");

        Rig.RXE.run(Launch.inProcess("ib_write_bw -a"), limited).client().assertFailed(1, "ENOMEM", "ulimit -l");
    }
}
