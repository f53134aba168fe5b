package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.agent.client.Agent;
import rdmabench.agent.client.Link;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Ports;
import rdmabench.cli.rig.Running;
import rdmabench.model.PortChoice;
import rdmabench.os.Deadline;

/** Each end outlives, notices and reports the other's end. */
@Tag("ideal")
@Tag("slow")
class PeerFaultTest {
    private static final String LINK = "ACTIVE_SPEED=32 GBPS=100";
    /** Far beyond the tests' patience, so that only noticing the fault itself can pass. */
    private static final String NO_TIMEOUT = " --timeout 1h";

    private static final Duration AFTER_A_DEATH = Duration.ofSeconds(5);
    private static final Duration AFTER_A_SIGNAL = Duration.ofSeconds(5);

    private static final String CHECK = "check --duration 1h";
    private static final String SOAK = "soak --max-stall 1h --interval 0.2";

    /** A check prints nothing as it goes, so the fault strikes it in whichever step it has reached. */
    private static Running underWay(Served server, String line) {
        Running client = Judged.start(server.idealClient(line, LINK));
        server.process().awaitOutput("connected");
        Deadline.after(Duration.ofSeconds(2)).await();
        return line.startsWith("soak") ? client.awaitOutput("elapsed") : client;
    }

    @ParameterizedTest
    @ValueSource(strings = {CHECK, SOAK})
    void aKilledServerIsReported(String line) {
        try (Served server = Served.ideal(LINK);
                Running client = underWay(server, line + NO_TIMEOUT)) {
            server.process().signal("KILL");
            Judged.of(client.await(AFTER_A_DEATH)).assertCouldNotRun("127.0.0.1 closed the control connection");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {CHECK, SOAK})
    void aFrozenServerIsReported(String line) {
        try (Served server = Served.ideal(LINK);
                Running client = underWay(server, line + " --timeout 3")) {
            server.process().signal("STOP");
            Judged.of(client.await()).assertCouldNotRun("127.0.0.1 did not answer within 3 s");
            Judged.run(server.idealClient(line + " --timeout 1", LINK)).assertCouldNotRun("did not answer within 1 s");
        }
    }

    @ParameterizedTest
    @CsvSource({CHECK + ", INT", SOAK + ", INT", SOAK + ", TERM"})
    void aSignalGivesTheReportSoFarAndFreesThePort(String line, String signal) {
        try (Served server = Served.ideal(LINK);
                Running client = underWay(server, line + NO_TIMEOUT)) {
            client.signal(signal);
            Judged run = Judged.of(client.await(AFTER_A_SIGNAL)).assertCouldNotRun("interrupted");
            assertThat(run.document().run().interrupted()).isTrue();
            assertThat(run.document().links().stream()
                            .anyMatch(link -> link.endurance().isPresent()))
                    .isEqualTo(line.equals(SOAK));
            assertPortIsFree(server);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"KILL", "STOP"})
    void aPortIsBusyUntilItsClientDiesOrFreezes(String signal) {
        try (Served server = Served.ideal(LINK);
                Running client = underWay(server, SOAK + " --timeout 3")) {
            Judged.run(server.idealClient("check", LINK)).assertCouldNotRun(":1 is busy");
            client.signal(signal);
            server.process()
                    .awaitUntil(
                            "lost both clients", () -> server.process().output().matches("(?s).* left.* left.*"));
            assertPortIsFree(server);
        }
    }

    private static void assertPortIsFree(Served server) {
        try (Agent next = server.agent()) {
            assertThat(next.observe(Link.ports(next, PortChoice.ANY).getFirst())
                            .counters()
                            .device())
                    .isEqualTo("ideal0");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"INT", "TERM"})
    void aSignalStopsABusyServerWhichReleasesEverything(String signal) {
        try (Served server = Served.ideal(LINK + " LEAKS=1");
                Running client = underWay(server, SOAK + NO_TIMEOUT)) {
            server.process().signal(signal);
            assertThat(server.process().await(AFTER_A_SIGNAL).assertSucceeded().err())
                    .doesNotContain("leaked");
            Judged.of(client.await(AFTER_A_DEATH)).assertCouldNotRun("closed the control connection");
        }
    }

    @Test
    void aClientWaitsForItsServerButNotForEver() {
        int port = Ports.next();
        Launch client = Launch.installed("soak --duration 0.5 --max-stall 1h 127.0.0.1")
                .with("--port", port)
                .env("RDMABENCH_TOKEN", "t")
                .nic(Served.COPYING);
        Judged.run(client.with("--timeout", 1)).assertCouldNotRun("Couldn't connect to 127.0.0.1:" + port);
        try (Running early = Judged.start(client.with("--timeout", 60))) {
            Deadline.after(Duration.ofSeconds(1)).await();
            try (Running _ = Launch.installed("serve --bind 127.0.0.1")
                    .with("--port", port)
                    .env("RDMABENCH_TOKEN", "t")
                    .nic(Served.COPYING)
                    .start()) {
                Judged.of(early.await()).assertPassed();
            }
        }
    }

    @Test
    void aHostMayNameItsPort() {
        String host = "127.0.0.1:" + Ports.next();

        Judged.run(Launch.installed("check --timeout 1 " + host).env("RDMABENCH_TOKEN", "t"))
                .assertCouldNotRun("Couldn't connect to " + host);
    }
}
