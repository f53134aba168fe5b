package rdmabench.soak;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.TrialException;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.campaign.Campaign;
import rdmabench.campaign.FailureDiagnosis;
import rdmabench.campaign.LinkRun;
import rdmabench.diagnosis.Figures;
import rdmabench.loop.RoundTrips;
import rdmabench.model.Bandwidth;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.Latency;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;
import rdmabench.model.RunEvent;
import rdmabench.model.Timeline;
import rdmabench.result.LatencyResult;
import rdmabench.result.Throughput;

/** What a soak has seen, in bounded memory, and the findings that follow from it. */
final class SoakLog {
    private final Campaign campaign;
    private final LinkRun run;
    private final SoakSpec spec;
    private final TestPlan plan;
    private final Soak.Listener listener;
    private final List<Direction> directions;
    private final RoundTrips roundTrips = RoundTrips.summarised();

    private boolean started;
    private long startNanos;
    private long accountedNanos;
    private OptionalDouble worstLatencyUs = OptionalDouble.empty();
    private double worstIntervalGbps = Double.POSITIVE_INFINITY;
    private long stalledIntervals;
    private long breaks;
    private long reconnections;
    private @Nullable TrialException firstBreak;
    private OptionalLong brokenSinceNanos = OptionalLong.empty();

    /** The traffic that one end sends, as the other end has verified it. */
    private static final class Direction {
        final Link way;
        final Flow flow;
        final Timeline timeline = new Timeline();
        long messages;
        long longestStallNanos;

        Direction(Link way, Flow flow) {
            this.way = way;
            this.flow = flow;
        }
    }

    SoakLog(Campaign campaign, LinkRun run, SoakSpec spec, TestPlan plan, Soak.Listener listener) {
        this.campaign = campaign;
        this.run = run;
        this.spec = spec;
        this.plan = plan;
        this.listener = listener;
        this.directions = List.of(
                new Direction(run.link(), Flow.A_TO_B), new Direction(run.link().reversed(), Flow.B_TO_A));
    }

    boolean hasStarted() {
        return started;
    }

    private long elapsedNanos() {
        return started ? System.nanoTime() - startNanos : 0;
    }

    boolean isOver() {
        return accountedNanos >= spec.duration().toNanos();
    }

    /** Intervals end on multiples of their length. One that would be short joins its neighbour. */
    Duration nextInterval() {
        long now = elapsedNanos();
        long length = spec.interval().toNanos();
        long end = (now + length * 3 / 2) / length * length;
        long last = spec.duration().toNanos();
        return Duration.ofNanos(Math.max(length / 2, (last - end < length / 2 ? last : end) - now));
    }

    void connected() {
        if (!started) {
            started = true;
            startNanos = System.nanoTime();
        }
        if (brokenSinceNanos.isPresent()) {
            idle();
            reconnections++;
            event(
                    run.link().a(),
                    RunEvent.Kind.RECONNECTION,
                    "traffic flows again after " + Figures.of((System.nanoTime() - brokenSinceNanos.getAsLong()) / 1e9)
                            + " s");
            brokenSinceNanos = OptionalLong.empty();
        }
    }

    /** Takes the failure of the traffic, or of an attempt to reconnect. */
    void broken(TrialException cause) {
        if (brokenSinceNanos.isEmpty()) {
            brokenSinceNanos = OptionalLong.of(System.nanoTime());
            breaks++;
            firstBreak = firstBreak == null ? cause : firstBreak;
            event(cause.end(), RunEvent.Kind.LINK_BROKEN, String.valueOf(cause.getMessage()));
        }
        if (elapsedNanos()
                >= Math.min(
                        accountedNanos + spec.interval().toNanos(),
                        spec.duration().toNanos())) {
            idle();
        }
    }

    /** What was sent just before a break is not counted, as nobody can say how much of it arrived. */
    private void idle() {
        Answer.Progress nothing = new Answer.Progress(1, 0, 0, System.nanoTime() - brokenSinceNanos.orElseThrow());
        progress(List.of(nothing, nothing));
    }

    void latencies(List<Double> nanos) {
        nanos.forEach(sample -> roundTrips.add(sample.longValue()));
        worstLatencyUs = nanos.stream().mapToDouble(sample -> sample / 1e3).max();
    }

    void progress(List<Answer.Progress> ends) {
        long now = elapsedNanos();
        double seconds = (now - accountedNanos) / 1e9;
        double[] gbps = new double[directions.size()];
        long stallNanos = 0;
        for (int side = 0; side < gbps.length; side++) {
            Direction direction = directions.get(side);
            Answer.Progress receiver = ends.get(1 - side);
            gbps[side] = Bandwidth.of(
                            new Throughput(plan.sizeBytes(), receiver.receivedMessages(), receiver.nanos(), 0, 0))
                    .gbps();
            direction.timeline.add(accountedNanos / 1e9, seconds, gbps[side]);
            direction.messages += receiver.receivedMessages();
            long stall = ends.get(side).longestStallNanos();
            direction.longestStallNanos = Math.max(direction.longestStallNanos, stall);
            stallNanos = Math.max(stallNanos, stall);
            if (isStall(stall)) {
                event(direction.way.a(), RunEvent.Kind.STALL, describeStall(direction, stall));
            }
            if (now - accountedNanos >= spec.interval().toNanos() / 2 || accountedNanos == 0) {
                worstIntervalGbps = Math.min(worstIntervalGbps, gbps[side]);
            }
        }
        stalledIntervals += isStall(stallNanos) ? 1 : 0;
        accountedNanos = now;
        Interval interval = new Interval(now / 1e9, seconds, gbps[0], gbps[1], stallNanos / 1e9, worstLatencyUs);
        worstLatencyUs = OptionalDouble.empty();
        listener.interval(run.link(), interval);
        campaign.readPorts().forEach(listener::event);
    }

    private boolean isStall(long nanos) {
        return nanos > spec.maxStall().toNanos();
    }

    private static String describeStall(Direction direction, long nanos) {
        return "traffic " + direction.way + " stood still for " + nanos / 1_000_000 + " ms";
    }

    private void event(Link.End end, RunEvent.Kind kind, String detail) {
        RunEvent event = new RunEvent(Instant.now(), PortRef.of(end.info()), kind, detail);
        campaign.event(event);
        listener.event(event);
    }

    /** Adds the figures and the findings to the run, however it ended. */
    void conclude(TestPlan reads) {
        if (breaks > 0) {
            TrialException first = requireNonNull(firstBreak);
            String summary = "the link broke " + (breaks == 1 ? "once" : breaks + " times")
                    + (brokenSinceNanos.isEmpty()
                            ? ", and came back"
                            : reconnections > 0 ? ", and was broken at the end" : ", and did not come back");
            run.rule(
                    "link stays up",
                    List.of(Fault.LINK_BROKE.on(
                            first.end().info(),
                            summary,
                            String.valueOf(first.getMessage()),
                            FailureDiagnosis.RESEAT + "; check the cooling too")),
                    "");
        }
        if (accountedNanos == 0) {
            return;
        }
        if (breaks == 0) {
            run.rule("link stays up", List.of(), "no break");
        }
        for (Direction direction : directions) {
            Throughput whole = new Throughput(plan.sizeBytes(), direction.messages, accountedNanos, 0, 0);
            // Intervals too short to count alone still lower the mean.
            worstIntervalGbps = Math.min(worstIntervalGbps, Bandwidth.of(whole).gbps());
            run.add(plan.measurement(direction.flow, Bandwidth.of(whole).with(direction.timeline.slices()))
                    .withPurpose(Measurement.Purpose.VERIFIED));
        }
        if (roundTrips.count() > 0) {
            run.add(reads.measurement(Flow.A_TO_B, Latency.of(new LatencyResult(reads.sizeBytes(), roundTrips, false)))
                    .withPurpose(Measurement.Purpose.UNDER_LOAD));
        }
        Direction worst = mostStalled();
        run.rule(
                "no stall",
                isStall(worst.longestStallNanos) ? List.of(stallFinding(worst)) : List.of(),
                "the longest was " + worst.longestStallNanos / 1_000_000 + " ms");
        run.endurance(new LinkResult.Endurance(
                worstIntervalGbps, worst.longestStallNanos / 1e9, verifiedBytes(), reconnections, 0));
    }

    private Direction mostStalled() {
        return Collections.max(directions, Comparator.comparingLong(direction -> direction.longestStallNanos));
    }

    private Finding stallFinding(Direction worst) {
        return Fault.STALL.on(
                worst.way.a().info(),
                "stall: " + describeStall(worst, worst.longestStallNanos),
                "--max-stall is " + spec.maxStall().toMillis() + " ms, and was passed in " + stalledIntervals
                        + " of the intervals",
                "match the stalls' times with the counter changes, dmesg and the switch's log: look for pause storms, retransmission timeouts, or a host that held the test's threads up");
    }

    private long verifiedBytes() {
        return directions.stream().mapToLong(direction -> direction.messages).sum() * plan.sizeBytes();
    }

    String summary() {
        return Figures.of(verifiedBytes() / 1e9) + " GB verified in " + Figures.of(accountedNanos / 1e9)
                + " s with no corrupt byte, stall or break; the rate is not judged";
    }
}
