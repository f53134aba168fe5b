package rdmabench.soak;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rdmabench.diagnosis.Figures;
import rdmabench.diagnosis.SoakFindings;
import rdmabench.diagnosis.TrafficFindings;
import rdmabench.loop.RoundTrips;
import rdmabench.model.Ceiling;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.model.LinkResult;
import rdmabench.model.PortRef;
import rdmabench.model.RunEvent;
import rdmabench.os.Clock;

/** What a soak has seen on one link, in bounded memory, and the findings that follow. */
final class LinkLog {
    /** From {@code a} to {@code b}, then back. */
    final List<DirectionLog> directions;

    final RoundTrips roundTrips = RoundTrips.summarised();
    private final SoakSpec spec;
    private final long roundTripNanos;
    private final Clock clock;
    private final Consumer<RunEvent> events;

    /** The present interval's samples; empty if the traffic is not running. */
    private List<Sample> samples = List.of();

    /** Whether the traffic has run on full queues since the present interval began. */
    private boolean steady = true;

    private double slowestReadNanos;
    private long outageNanos;
    private long intervals;
    private double fastestGbps;
    private double worstIntervalGbps = Double.POSITIVE_INFINITY;
    private long longestStallNanos;
    private @Nullable Stall worstStall;
    private long stalls;
    private @Nullable Break firstBreak;
    private OptionalLong brokenSinceNanos = OptionalLong.empty();
    private long breaks;
    private long reconnections;

    /** Whether the link met one rule. {@code detail} is for a pass. */
    record Rule(String name, List<Finding> findings, String detail) {}

    /** One direction in one interval. */
    record Figure(
            DirectionLog direction,
            double gbps,
            double verifiedGbps,
            long stallNanos,
            Optional<DirectionLog.Result> result) {}

    private record Stall(DirectionLog direction, long nanos) {}

    private record Break(LinkEnd end, String cause) {}

    LinkLog(List<DirectionLog> directions, Duration roundTrip, SoakSpec spec, Clock clock, Consumer<RunEvent> events) {
        this.directions = directions;
        this.roundTripNanos = roundTrip.toNanos();
        this.spec = spec;
        this.clock = clock;
        this.events = events;
    }

    boolean hasIntervals() {
        return intervals > 0;
    }

    boolean isBroken() {
        return brokenSinceNanos.isPresent();
    }

    /** Takes the failure of the traffic, or of an attempt to reconnect. */
    void broken(LinkEnd end, String cause) {
        steady = false;
        if (!isBroken()) {
            brokenSinceNanos = OptionalLong.of(clock.nanos());
            breaks++;
            firstBreak = requireNonNullElse(firstBreak, new Break(end, cause));
            event(end, RunEvent.Kind.LINK_BROKEN, cause);
        }
    }

    /** The traffic has started again. */
    void connected() {
        steady = false;
        if (isBroken()) {
            outageNanos = clock.nanos() - brokenSinceNanos.orElseThrow();
            brokenSinceNanos = OptionalLong.empty();
            reconnections++;
            event(
                    directions.getFirst().from,
                    RunEvent.Kind.RECONNECTION,
                    "traffic flows again after " + Figures.of(outageNanos / 1e9) + " s");
        }
    }

    void addLatencies(List<Double> nanos) {
        for (double each : nanos) {
            roundTrips.add((long) each);
            slowestReadNanos = Math.max(slowestReadNanos, each);
        }
    }

    /** The slowest read since the last call. */
    OptionalDouble takeSlowestReadUs() {
        double nanos = slowestReadNanos;
        slowestReadNanos = 0;
        return nanos > 0 ? OptionalDouble.of(nanos / 1e3) : OptionalDouble.empty();
    }

    /** Takes the samples that end an interval. A rate on queues that were too small for the link is not judged. */
    void add(List<Sample> both, boolean queuesSufficed) {
        samples = both;
        steady &= queuesSufficed;
        noteStalls(both);
    }

    /** On a very slow link one batch of messages takes longer than {@code --max-stall}, and that is not a stall. */
    void noteStalls(List<Sample> both) {
        for (int side = 0; side < both.size(); side++) {
            Sample sample = both.get(side);
            DirectionLog direction = directions.get(side);
            fastestGbps = Math.max(fastestGbps, sample.gbps());
            double gbps = sample.gbps() > 0 ? sample.gbps() : fastestGbps;
            double batchNanos = gbps > 0 ? 2.0 * sample.batchBytes() * Byte.SIZE / gbps : 0;
            longestStallNanos = Math.max(longestStallNanos, sample.stallNanos());
            if (sample.stallNanos() > spec.maxStall().toNanos() + roundTripNanos + batchNanos) {
                Stall stall = new Stall(direction, sample.stallNanos());
                stalls++;
                worstStall = worstStall == null || stall.nanos() > worstStall.nanos() ? stall : worstStall;
                event(
                        direction.from,
                        RunEvent.Kind.STALL,
                        TrafficFindings.describeStall(direction.from, direction.to, Duration.ofNanos(stall.nanos())));
            }
        }
    }

    /** Takes a stall outside the intervals, which has a finding of its own. */
    void noteEarlierStall(long nanos) {
        longestStallNanos = Math.max(longestStallNanos, nanos);
    }

    /** The present interval's rate in one direction. */
    double gbps(int side) {
        return samples.isEmpty() ? 0 : samples.get(side).gbps();
    }

    /**
     * Ends an interval. What was sent between the last line and a break is not counted, because part of it may not have arrived.
     *
     * @param shares for each direction, what shared links leave of its ceiling
     */
    List<Figure> endInterval(long startNanos, long endNanos, List<Optional<Ceiling>> shares) {
        long nanos = endNanos - startNanos;
        long outage = isBroken() ? clock.nanos() - brokenSinceNanos.orElseThrow() : outageNanos;
        longestStallNanos = Math.max(longestStallNanos, outage);
        // The piece of an interval before Ctrl-C can be too short to give a true rate.
        boolean counts =
                nanos >= Math.min(spec.interval().toNanos(), spec.duration().toNanos()) / 2;
        List<Figure> figures = new ArrayList<>();
        for (int side = 0; side < directions.size(); side++) {
            DirectionLog direction = directions.get(side);
            Sample sample = samples.isEmpty() ? Sample.NOTHING : samples.get(side);
            boolean whole = steady && sample.unverified().nanos() > 0;
            sample = whole ? sample : sample.spreadOver(nanos);
            direction.unverified.add(startNanos / 1e9, nanos / 1e9, sample.unverified());
            direction.verified.add(startNanos / 1e9, nanos / 1e9, sample.verified());
            if (counts || intervals == 0) {
                worstIntervalGbps = Math.min(worstIntervalGbps, sample.gbps());
            }
            figures.add(new Figure(
                    direction,
                    sample.gbps(),
                    sample.verified().gbps(),
                    Math.max(outage, sample.stallNanos()),
                    whole && counts
                            ? Optional.of(direction.judge(sample, shares.get(side), endNanos / 1e9))
                            : Optional.empty()));
        }
        intervals++;
        steady = !samples.isEmpty();
        samples = List.of();
        outageNanos = 0;
        return figures;
    }

    private void event(LinkEnd end, RunEvent.Kind kind, String detail) {
        events.accept(new RunEvent(Instant.now(), PortRef.of(end), kind, detail));
    }

    /** Empty if the soak never began on this link. */
    List<Rule> rules() {
        if (intervals == 0 && breaks == 0 && stalls == 0) {
            return List.of();
        }
        return List.of(
                new Rule("link stays up", firstBreak == null ? List.of() : List.of(finding(firstBreak)), "no break"),
                new Rule(
                        "no stall",
                        worstStall == null ? List.of() : List.of(finding(worstStall)),
                        "the longest was " + longestStallNanos / 1_000_000 + " ms"),
                new Rule(
                        "rate of every interval",
                        directions.stream()
                                .flatMap(direction -> direction.rateFindings().stream())
                                .toList(),
                        directions.getFirst().judgesRate()
                                ? "no interval was slow"
                                : "not judged, because the link has no known ceiling"));
    }

    private Finding finding(Break first) {
        return SoakFindings.linkBroke(first.end(), first.cause(), breaks, reconnections, isBroken());
    }

    private Finding finding(Stall worst) {
        return SoakFindings.stalls(
                worst.direction().from, worst.direction().to, Duration.ofNanos(worst.nanos()), spec.maxStall(), stalls);
    }

    long verifiedBytes() {
        return directions.stream()
                .mapToLong(direction -> direction.verified.bytes())
                .sum();
    }

    LinkResult.Endurance endurance() {
        return new LinkResult.Endurance(
                intervals == 0 ? 0 : worstIntervalGbps, longestStallNanos / 1e9, verifiedBytes(), reconnections, 0);
    }
}
