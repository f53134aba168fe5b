package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.Launch;
import rdmabench.model.Flow;

/** Long links, stalls and busy CPUs: {@code check} reports the link, and never its own limits. */
@Tag("ideal")
@Tag("slow")
class SteadyFiguresTest {
    private static final String LINK = "GBPS=396 LATENCY_NS=1000 ";

    private static Judged check(String server, String client, String options) {
        try (Served far = Served.ideal(server)) {
            return Judged.run(far.idealClient("check -d ideal0 " + options, client));
        }
    }

    @ParameterizedTest
    @CsvSource({"2, 410", "25, 5100"})
    void aLongLinkReadsItsTrueRateInEightMebibytes(int oneWayMillis, int kilometres) {
        Judged run = Judged.run(Launch.installed("check --loopback")
                        .nic(Served.COPYING + "MEMLOCK_KIB=8192 GBPS=396 LATENCY_NS=" + oneWayMillis * 1_000_000))
                .assertPassed();
        for (Flow flow : List.of(Flow.A_TO_B, Flow.B_TO_A)) {
            assertThat(run.bandwidth("write", flow).gbps()).isCloseTo(396, withinPercentage(2));
            assertThat(run.bandwidth("send", flow).gbps()).isCloseTo(396, withinPercentage(2));
        }
        assertThat(run.bandwidth("write", Flow.BOTH).gbps()).isCloseTo(792, withinPercentage(2));
        assertThat(run.document().summary()).contains("about " + kilometres + " km");
        assertThat(run.text()).contains("[reads-limited]").doesNotContain("[slow-traffic]");
    }

    /** The times fall at the start, in the early tests and in the later ones. */
    @ParameterizedTest
    @ValueSource(ints = {0, 400, 900})
    void aStallFailsWhereverItFalls(int afterMillis) {
        Judged run = check(LINK, LINK + "STALL=" + afterMillis + ":2000", "");
        assertThat(run.assertFailed("stall").summary()).containsPattern("stood still for at least \\d{3,4} ms");
        assertThat(run.failures()).containsOnly("stall");
    }

    @Test
    void aVerySlowLinkIsSlowAndNotStalled() {
        String slow = "GBPS=0.05 ";
        assertThat(check(slow, slow, "--timeout 60").failures()).containsOnly("slow-writes");
    }

    @ParameterizedTest
    @CsvSource({"READ_SLOWDOWN, reads", "SEND_SLOWDOWN, sends"})
    void readsAndSendsFailUnderHalfOfWritesAndWarnAboveIt(String setting, String traffic) {
        assertThat(check(LINK, LINK + setting + "=100", "")
                        .assertFailed("slow-traffic")
                        .summary())
                .startsWith(traffic);
        assertThat(check(LINK, LINK + setting + "=1.5", "").assertPassed().text())
                .contains("[slow-traffic]");
    }

    @Test
    void aLatencyThatOneCpuSpoilsIsNotMeasured() {
        Launch oneCpu =
                Launch.installed("check --loopback").nic(Served.COPYING + LINK).under("taskset -c 0");
        Judged run = Judged.run(oneCpu).assertPassed();
        assertThat(run.link().measurements().stream().flatMap(each -> each.latency().stream()))
                .allMatch(latency -> latency.typicalUs() < 10);
        assertThat(run.text()).contains("write latency: not measured", "[busy-processor]");
        Judged.run(oneCpu.with("--max-latency-us", 5)).assertCouldNotRun("not measured");
    }
}
