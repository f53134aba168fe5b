package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Running;
import rdmabench.model.Bandwidth;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.RunEvent;
import rdmabench.os.Deadline;

/** On a 400 Gb/s link, whose pass mark is 358 Gb/s. */
@Tag("ideal")
class SoakTest {
    private static final String HEALTHY = "GBPS=396 ";
    private static final String ROW = " +0:00:.*";

    private static Judged soak(String serverLink, String clientLink, String options) {
        try (Served server = Served.ideal(serverLink)) {
            return Judged.run(server.idealClient("soak -d ideal0 " + options, clientLink));
        }
    }

    /** The fault's time counts from the probes. So the soak is long, and is ended once the fault has shown. */
    private static Judged soakUntil(String serverFault, String options, String text) {
        try (Served server = Served.ideal(HEALTHY + serverFault);
                Running soak = Judged.start(
                        server.idealClient("soak -d ideal0 --duration 5m --interval 1 " + options, HEALTHY))) {
            int lines = rows(soak.awaitOutput(text).output()).size();
            soak.awaitUntil("two more lines", () -> rows(soak.output()).size() >= lines + 2);
            soak.signal("TERM");
            return Judged.of(soak.await());
        }
    }

    private static List<String> rows(String text) {
        return text.lines().filter(line -> line.matches(ROW)).toList();
    }

    private static double figure(String row, int column) {
        return Double.parseDouble(row.strip().split(" +", -1)[column]);
    }

    private static double gbps(Judged run, Flow flow, Measurement.Purpose purpose) {
        return run.link().measurements().stream()
                .filter(each -> each.flow() == flow && each.purpose() == purpose)
                .flatMap(each -> each.bandwidth().stream())
                .mapToDouble(Bandwidth::gbps)
                .sum();
    }

    private static void assertFull(Judged run) {
        for (Flow flow : List.of(Flow.A_TO_B, Flow.B_TO_A)) {
            double verified = gbps(run, flow, Measurement.Purpose.VERIFIED);
            assertThat(verified).isPositive();
            assertThat(verified + gbps(run, flow, Measurement.Purpose.UNVERIFIED))
                    .as(run.text())
                    .isBetween(358.0, 400.0);
        }
    }

    @Test
    void aHealthyLinkIsFilledAndPassesWithALineEachInterval() {
        Judged run = soak(HEALTHY, HEALTHY, "--duration 2 --interval 0.5").assertPassed();
        assertFull(run);
        assertThat(rows(run.text())).hasSizeBetween(2, 4);
        assertThat(run.text()).containsPattern("elapsed +\\S+ -> 127.0.0.1 +127.0.0.1 -> ");
        assertThat(run.link().measurements()).extracting(Measurement::purpose).contains(Measurement.Purpose.UNDER_LOAD);
    }

    @Test
    @Tag("slow")
    void aLongLinkPassesWithBothEndsInEightMebibytes() {
        assertFull(Judged.run(Launch.installed("soak --loopback --duration 2")
                        .nic(Served.COPYING + HEALTHY + "LATENCY_NS=25000000 MEMLOCK_KIB=8192"))
                .assertPassed());
    }

    @Test
    @Tag("slow")
    void tenMegabitsFailOnTimeAndWithTheTrueRate() {
        Judged run = soak("GBPS=0.01", "GBPS=0.01", "--duration 4");
        run.assertFailed("slow-writes");
        assertThat(run.failures()).containsOnly("slow-writes");
        assertThat(rows(run.text()))
                .hasSizeBetween(2, 4)
                .allSatisfy(row -> assertThat(figure(row, 1)).isBetween(0.008, 0.012));
        assertThat(run.bandwidth("write", Flow.A_TO_B).windowSeconds().orElseThrow())
                .isBetween(3.9, 5.0);
    }

    @Test
    @Tag("slow")
    void aSlowDirectionFailsUnlessThePassMarkIsLowered() {
        assertThat(soak("GBPS=300", HEALTHY, "--duration 1")
                        .assertFailed("slow-writes")
                        .host())
                .isEqualTo("127.0.0.1");
        soak("GBPS=300", HEALTHY, "--duration 1 --min-percent 60").assertPassed();
        soak(HEALTHY, HEALTHY, "--duration 1 --expect-gbps 450").assertFailed("below-expected");
    }

    @Test
    @Tag("slow")
    void aStallOf200MillisecondsFailsWithNoBreak() {
        Judged run = soakUntil("STALL=6000:200", "", "stood still");
        assertThat(run.assertFailed("stall").summary()).contains("stood still");
        LinkResult.Endurance soak = run.link().endurance().orElseThrow();
        assertThat(soak.longestStallSeconds()).isBetween(0.1, 0.5);
        assertThat(soak.reconnections()).isZero();
        assertThat(run.document().events()).extracting(RunEvent::kind).containsOnly(RunEvent.Kind.STALL);
    }

    @ParameterizedTest
    @Tag("slow")
    @ValueSource(ints = {200, 1200, 2200})
    void aStallBeforeTheFirstIntervalFails(int afterMillis) {
        Judged run = soak(HEALTHY, HEALTHY + "STALL=" + afterMillis + ":3000", "--duration 3");
        run.assertFailed("stall");
        assertThat(run.text()).doesNotContain("longest stall 0 ms");
    }

    @Test
    @Tag("slow")
    void aSagInTheMiddleFailsEvenIfItsStallIsAllowed() {
        Judged run = soakUntil("STALL=6000:600", "--max-stall 1s", "slow from");
        run.assertFailed("slow-writes");
        assertThat(run.failures()).containsOnly("slow-writes");
        assertThat(rows(run.text()))
                .anyMatch(row -> row.contains("slow from 127.0.0.1"))
                .last()
                .asString()
                .doesNotContain("slow");
    }

    @Test
    @Tag("slow")
    void aPauseOfOurOwnProcessIsNoFaultOfTheLink() {
        try (Served server = Served.ideal(HEALTHY);
                Running soak =
                        Judged.start(server.idealClient("soak -d ideal0 --duration 8 --interval 0.5", HEALTHY))) {
            soak.awaitOutput("0:00:0");
            pause(server.process(), 50);
            pause(soak, 50);
            pause(server.process(), 400);
            pause(soak, 400);
            Judged run = Judged.of(soak.await()).assertPassed();
            assertThat(run.document().events()).isEmpty();
            assertThat(run.document().findings()).anyMatch(Fault.BUSY_PROCESSOR::is);
        }
    }

    private static void pause(Running process, int millis) {
        process.signal("STOP");
        Deadline.after(Duration.ofMillis(millis)).await();
        process.signal("CONT");
    }

    @Test
    @Tag("slow")
    void withNoDeviceNamedEveryRailIsLoaded() {
        try (Served server = Served.ideal("GBPS=100 MEMLOCK_KIB=8192")) {
            Judged run = Judged.run(server.idealClient("soak --duration 2", HEALTHY + "MEMLOCK_KIB=8192"));
            run.assertFailed("slow-writes");
            assertThat(run.document().findings())
                    .filteredOn(Finding::fails)
                    .extracting(Finding::place)
                    .containsExactly("127.0.0.1 ideal0:1", "127.0.0.1 ideal1:1");
            assertThat(rows(run.text()))
                    .isNotEmpty()
                    .allSatisfy(row -> assertThat(figure(row, 2)).isBetween(180.0, 204.0));
        }
    }

    @Test
    void oneCorruptByteFails() {
        assertThat(soak(HEALTHY + "FLIP=1000:7777", HEALTHY, "--duration 1m")
                        .assertFailed("corrupt-data")
                        .evidence())
                .contains("offset 7777");
    }
}
