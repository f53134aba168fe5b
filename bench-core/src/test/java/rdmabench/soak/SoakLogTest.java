package rdmabench.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rdmabench.diagnosis.Expectations;
import rdmabench.diagnosis.Judge;
import rdmabench.inventory.Machine;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.LinkEnd;
import rdmabench.model.LinkResult;
import rdmabench.model.PortRef;
import rdmabench.model.RunEvent;
import rdmabench.os.ManualClock;
import rdmabench.spec.LinkLayer;
import rdmabench.verbs.PortAttributes;

/** One link with a ceiling of 99.4 Gb/s, and so a pass mark of 89.4. The clock moves only when the test moves it. */
class SoakLogTest {
    private static final long MS = 1_000_000;
    private static final long SECOND = 1000 * MS;
    private static final long BATCH_BYTES = 1 << 20;

    private final ManualClock clock = new ManualClock();
    private final List<RunEvent> events = new ArrayList<>();
    private final SoakSpec spec = new SoakSpec(Duration.ofMillis(4200), Duration.ofSeconds(1), Duration.ofMillis(100));
    private LinkEnd a;
    private LinkEnd b;
    private LinkLog link;
    private SoakLog log;

    @BeforeEach
    void connect(@TempDir Path root) {
        Machine machine = new Machine(root)
                .with(Machine.port(PortAttributes.State.ACTIVE, LinkLayer.INFINIBAND, 2, 32, 4096), 0xffff);
        a = machine.end("a");
        b = machine.end("b");
        link = link();
        log = new SoakLog(spec, clock, List.of(link));
    }

    private LinkLog link() {
        return new LinkLog(
                List.of(
                        new DirectionLog(Flow.A_TO_B, a, b, new Judge(a, b, Expectations.DEFAULT)),
                        new DirectionLog(Flow.B_TO_A, b, a, new Judge(b, a, Expectations.DEFAULT))),
                Duration.ZERO,
                spec,
                clock,
                events::add);
    }

    /** One second, in which a quarter of the bytes were verified. */
    private static Sample sample(double gbps, long stallMs, double lostShare) {
        long quarter = Math.round(gbps * SECOND / Byte.SIZE / 4);
        return new Sample(
                new Sample.Part(3 * quarter, SECOND),
                new Sample.Part(quarter, SECOND),
                stallMs * MS,
                BATCH_BYTES,
                lostShare);
    }

    private static Sample sample(double gbps) {
        return sample(gbps, 0, 0);
    }

    private Interval second(Sample aToB) {
        clock.sleep(SECOND);
        link.add(List.of(aToB, sample(96)), true);
        return log.endInterval();
    }

    private List<Finding> findings() {
        return link.rules().stream().flatMap(rule -> rule.findings().stream()).toList();
    }

    private void passOneWay(double twoWayGbps) {
        assertThat(link.directions.getFirst().needsOneWayTest(twoWayGbps, Optional.empty()))
                .isTrue();
        link.directions.getFirst().passedOneWay(99);
    }

    @Test
    void theTwoStreamsAddUpToTheRate() {
        link.addLatencies(List.of(2000.0, 9000.0));
        assertThat(second(sample(92, 10, 0)))
                .isEqualTo(new Interval(1, 92, 96, 47, 0.01, OptionalDouble.of(9), List.of(), false));
        assertThat(second(sample(96)).worstLatencyUs()).isEmpty();
        assertThat(findings()).isEmpty();
        assertThat(link.endurance()).isEqualTo(new LinkResult.Endurance(92, 0.01, 11_875_000_000L, 0, 0));
        assertThat(link.directions.getFirst().unverified.bandwidth(1000).gbps()).isEqualTo(70.5);
    }

    @Test
    void intervalsEndOnMultiplesOfTheirLengthAndAShortOneJoinsItsNeighbour() {
        assertThat(log.nextInterval()).hasMillis(1000);
        clock.set(1030 * MS);
        assertThat(log.nextInterval()).hasMillis(970);
        clock.set(1700 * MS);
        assertThat(log.nextInterval()).hasMillis(1300);
        clock.set(3000 * MS);
        log.endInterval();
        assertThat(log.isOver()).isFalse();
        assertThat(log.nextInterval()).hasMillis(1200);
        clock.set(4200 * MS);
        log.endInterval();
        assertThat(log.isOver()).isTrue();
    }

    @Test
    void oneSlowIntervalInTheMiddleFails() {
        second(sample(96));
        assertThat(second(sample(88)).slowSenders()).containsExactly(PortRef.of(a));
        second(sample(96));
        assertThat(Machine.brief(findings())).containsExactly("FAIL a slow-writes");
        assertThat(findings().getFirst().evidence()).contains("1 of 3 intervals were slow", "ended at 2.0");
    }

    @Test
    void aVerySlowLinkIsSlowAndHasNoStall() {
        assertThat(second(sample(0.01, 830, 0)).aToBGbps()).isCloseTo(0.01, within(1e-9));
        assertThat(Machine.brief(findings())).containsExactly("FAIL a slow-writes");
    }

    @Test
    void aStallFailsOnlyPastTheLimit() {
        second(sample(90, 100, 0));
        assertThat(findings()).isEmpty();
        second(sample(90, 110, 0));
        assertThat(Machine.brief(findings())).containsExactly("FAIL a stall");
        assertThat(events).extracting(RunEvent::kind).containsExactly(RunEvent.Kind.STALL);
    }

    @Test
    void aDelayOfOurThreadExcusesOnlyTheTimeThatItTook() {
        second(sample(96));
        assertThat(second(sample(48, 0, 0.5)).limitedByHost()).isTrue();
        second(sample(96));
        assertThat(Machine.brief(findings())).containsExactly("WARN a busy-processor");
        assertThat(second(sample(48, 0, 0.4)).slowSenders()).containsExactly(PortRef.of(a));
    }

    @Test
    void aLinkThatWasMostlyShortOfCpuIsNotProved() {
        second(sample(96));
        second(sample(48, 0, 0.5));
        second(sample(48, 0, 0.5));
        assertThat(Machine.brief(findings())).containsExactly("WARN a not-proved", "WARN a busy-processor");
    }

    @Test
    void anAdapterWithALowerTwoWayRateIsHeldToThatRate() {
        passOneWay(70);
        second(sample(64));
        assertThat(Machine.brief(findings())).containsExactly("WARN a slow-traffic");
        assertThat(second(sample(62)).slowSenders()).containsExactly(PortRef.of(a));
    }

    @Test
    void aLowFirstRateIsForgottenOnceTheLinkDoesBetter() {
        passOneWay(70);
        second(sample(96));
        assertThat(second(sample(88)).slowSenders()).containsExactly(PortRef.of(a));
    }

    @Test
    void aLowTwoWayRateFailsUnlessOneWayWritesPassed() {
        link.directions.getFirst().needsOneWayTest(70, Optional.empty());
        assertThat(second(sample(70)).slowSenders()).containsExactly(PortRef.of(a));
    }

    @Test
    void anIntervalOnQueuesThatWereTooSmallIsNotJudged() {
        clock.sleep(SECOND);
        link.add(List.of(sample(4), sample(4)), false);
        assertThat(log.endInterval().slowSenders()).isEmpty();
        link.connected();
        assertThat(second(sample(80)).slowSenders()).isEmpty();
        assertThat(second(sample(80)).slowSenders()).containsExactly(PortRef.of(a));
    }

    @Test
    void anOutageIsOneBreakAndCountsFromItsStart() {
        clock.set(400 * MS);
        link.broken(b, "retries exceeded");
        clock.set(SECOND);
        link.broken(a, "no route");
        assertThat(log.endInterval())
                .isEqualTo(new Interval(1, 0, 0, 0, 0.6, OptionalDouble.empty(), List.of(), false));
        clock.set(1500 * MS);
        link.connected();
        clock.set(2 * SECOND);
        Sample half =
                new Sample(new Sample.Part(6 * SECOND, SECOND / 2), new Sample.Part(0, SECOND / 2), 0, BATCH_BYTES, 0);
        link.add(List.of(half, half), true);
        assertThat(log.endInterval())
                .isEqualTo(new Interval(2, 48, 48, 0, 1.1, OptionalDouble.empty(), List.of(), false));
        assertThat(Machine.brief(findings())).containsExactly("FAIL b link-broke");
        assertThat(findings().getFirst().summary()).isEqualTo("the link broke once, and came back");
        assertThat(events)
                .extracting(RunEvent::kind)
                .containsExactly(RunEvent.Kind.LINK_BROKEN, RunEvent.Kind.RECONNECTION);
        assertThat(link.endurance()).isEqualTo(new LinkResult.Endurance(0, 1.1, 0, 1, 0));
    }

    @Test
    void linksOnOneWireAreJudgedByTheirSumButNoneMayStarve() {
        LinkLog other = link();
        log = new SoakLog(spec, clock, List.of(link, other));
        other.add(List.of(sample(36), sample(2)), true);
        Interval interval = second(sample(60));
        assertThat(interval.aToBGbps()).isEqualTo(96);
        assertThat(interval.slowSenders()).containsExactly(PortRef.of(b));
    }
}
