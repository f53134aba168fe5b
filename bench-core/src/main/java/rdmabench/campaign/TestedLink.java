package rdmabench.campaign;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.LongAccumulator;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.Trial;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.diagnosis.TrafficFindings;
import rdmabench.model.Finding;

/** One direction of a link under test. It opens every test, so it sees a stall in any of them. */
public final class TestedLink {
    /** A standstill longer than this fails. It is above the 67 ms that one lost packet can cost. */
    private static final Duration LONGEST_STANDSTILL = Duration.ofMillis(150);

    /** A software device waits for the same CPUs as our threads, and its retransmission timeout is 0.5 s. */
    private static final Duration LONGEST_SOFTWARE_STANDSTILL = Duration.ofMillis(1500);

    private final DirectedPair pair;
    private final Link matched;
    private final LinkHistory history;
    private final TestedLink reversed;

    private final LongAccumulator longestStandstillNanos = new LongAccumulator(Math::max, 0);
    private double slowestGbps = Double.POSITIVE_INFINITY;
    private long bytesOnAllQps;

    TestedLink(DirectedPair pair, Link link, LinkHistory history) {
        this.pair = pair;
        this.matched = link;
        this.history = history;
        this.reversed = new TestedLink(this);
    }

    private TestedLink(TestedLink forward) {
        this.pair = forward.pair.reversed();
        this.matched = forward.matched.reversed();
        this.history = forward.history;
        this.reversed = forward;
    }

    public DirectedPair pair() {
        return pair;
    }

    public TestedLink reversed() {
        return reversed;
    }

    /** The two ends, with what the probes have shown about them. */
    public Link link() {
        return history.applyTo(pair, matched);
    }

    /** Whether a probe has passed in this direction, and no test has failed since. */
    boolean isProbed() {
        return history.isProbed(pair);
    }

    LinkHistory history() {
        return history;
    }

    /** End {@code a} of {@link #link} posts the requests. */
    public Trial open(TestPlan plan) {
        return open(link(), plan);
    }

    Trial open(Link link, TestPlan plan) {
        return Trial.open(link, plan, this::noteStandstill);
    }

    /** For a run that was not opened here. */
    public void noteStandstill(long nanos) {
        longestStandstillNanos.accumulate(nanos);
    }

    /** The longest stall, or 0 if there was none. */
    public long stallNanos() {
        long messageNanos = (long) (2.0 * bytesOnAllQps * Byte.SIZE / slowestGbps);
        long longest = longestStandstillNanos.get();
        return isStall(longest - messageNanos) ? longest : 0;
    }

    /** Whether traffic that completed nothing for this long had stalled, on a link that is not very slow. */
    boolean isStall(long standstillNanos) {
        Duration limit = matched.isSoftware() ? LONGEST_SOFTWARE_STANDSTILL : LONGEST_STANDSTILL;
        return standstillNanos > limit.plus(link().roundTrip().multipliedBy(2)).toNanos();
    }

    /** Takes a final figure of large messages. On a very slow link, one message can take longer than a stall. */
    void noteRate(TestPlan plan, double gbps) {
        slowestGbps = Math.min(slowestGbps, gbps);
        bytesOnAllQps =
                Math.max(bytesOnAllQps, (long) plan.sizeBytes() * plan.queues().qps());
    }

    /** A failure, if a test that was posted by this direction's sender has stalled. */
    public Optional<Finding> stall() {
        return stallNanos() > 0
                ? Optional.of(
                        TrafficFindings.stall(matched.a().info(), matched.b().info(), Duration.ofNanos(stallNanos())))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return matched.toString();
    }
}
