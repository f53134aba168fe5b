package rdmabench.campaign;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.Trial;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.diagnosis.Ceilings;
import rdmabench.model.Bandwidth;
import rdmabench.model.Ceiling;
import rdmabench.os.Resource;
import rdmabench.result.SteadyRun;
import rdmabench.result.Throughput;
import rdmabench.spec.RunLength;

/**
 * Runs of one bandwidth plan that last about a given time. Each run sends a fixed number of messages, so that a busy CPU
 * can lower its figure but never raise it. Short trial runs find that number first.
 */
final class BandwidthTest implements Resource {
    /** A run is at most this many times as long as the one before, in case the link slows down under load. */
    private static final int MAX_GROWTH = 64;

    private static final int FEWEST_MESSAGES = 4;
    private static final int FEWEST_AGREEING = 3;

    /**
     * A short trial run gives too low a rate. If it is within this factor of the ceiling, assume that the link reaches
     * the ceiling.
     */
    private static final int TRIAL_DOUBT = 4;

    private static final int FEWEST_ROUND_TRIPS = 4;

    /**
     * Small messages complete in bursts, once a round trip. With this many bursts, the first and last hardly affect the
     * rate.
     */
    private static final int FEWEST_BURSTS = 16;

    private final TestedLink tested;
    private final TestPlan plan;
    private final Trial trial;
    private final boolean large;
    private final double ceilingGbps;
    private final long roundTripNanos;

    private double estimatedGbps;
    private long longestCount;
    private List<Answer.Outcome> outcomes = List.of();

    BandwidthTest(TestedLink tested, TestPlan plan) {
        Link link = tested.link();
        this.tested = tested;
        this.plan = plan;
        this.large = plan.sizeBytes() > link.mtuBytes();
        this.ceilingGbps = large
                ? Ceilings.of(link.a().info(), link.b().info())
                        .map(Ceiling::gbps)
                        .orElse(0.0)
                : 0;
        this.roundTripNanos = link.roundTrip().toNanos();
        this.trial = tested.open(plan);
    }

    /** Skips the trial runs, if an earlier test of these ports came near the ceiling. */
    void expect(double gbps) {
        if (gbps > 0 && gbps * TRIAL_DOUBT >= ceilingGbps) {
            estimatedGbps = gbps;
            longestCount = plan.length().messagesPerQp();
        }
    }

    /** Prepares a run without starting it. To run several tests together, arm them all and then start them. */
    void arm(Duration window) {
        if (longestCount == 0) {
            runTrial(FEWEST_MESSAGES);
            // Ports that have already carried a full load are not tried a second time.
            if (large && ceilingGbps > 0 && estimatedGbps * TRIAL_DOUBT >= ceilingGbps) {
                expect(tested.history().bestGbps(tested.pair()));
            }
        }
        for (long count = countFor(window); count > longestCount * MAX_GROWTH; count = countFor(window)) {
            runTrial(Math.min(longestCount * MAX_GROWTH, Math.max(2 * longestCount, 4 * count / MAX_GROWTH)));
        }
        arm(countFor(window));
    }

    private void arm(long count) {
        longestCount = Math.max(longestCount, count);
        trial.arm(plan.sizeBytes(), new RunLength.Counted(count));
    }

    private void runTrial(long count) {
        arm(count);
        start();
        Throughput whole = trial.finish().getFirst().sent().orElseThrow();
        // One round trip of the time is delay, and not sending. Reads do wait a round trip for each batch.
        long delay = plan.operation().fetches() || !large ? 0 : roundTripNanos;
        long sendingNanos = Math.max(whole.windowNanos() - delay, 1 + whole.windowNanos() / MAX_GROWTH);
        estimatedGbps = Bandwidth.gbps(whole.messages() * 1e9 / sendingNanos, plan.sizeBytes());
    }

    private long countFor(Duration window) {
        double gbps = ceilingGbps > 0 ? Math.min(ceilingGbps, TRIAL_DOUBT * estimatedGbps) : estimatedGbps;
        double bits = gbps * Math.max(window.toNanos(), FEWEST_ROUND_TRIPS * roundTripNanos);
        long count = (long) (bits / Byte.SIZE / plan.sizeBytes() / plan.queues().qps());
        long fewest =
                large ? FEWEST_MESSAGES : (long) FEWEST_BURSTS * plan.queues().depth();
        return Math.clamp(count, fewest, plan.length().messagesPerQp());
    }

    void start() {
        trial.start();
    }

    /** Waits for the run. Two-way traffic is summed. */
    Rate finish() {
        outcomes = trial.finish();
        List<List<Throughput>> flows = outcomes.stream()
                .flatMap(outcome -> outcome.steady().stream())
                .map(SteadyRun::slices)
                .toList();
        Bandwidth bandwidth = Rate.sumOf(flows);
        if (plan.operation().isSend()) {
            Bandwidth all = bandwidth;
            bandwidth = agreeingSamples(flows.getFirst())
                    .orElseGet(() ->
                            notAboveWholeRun(all, outcomes.getFirst().sent().orElseThrow()));
        }
        estimatedGbps = bandwidth.gbps() / flows.size();
        int side = IntStream.range(0, outcomes.size())
                .boxed()
                .max(Comparator.comparingDouble(each -> outcomes.get(each).waitedShare()))
                .orElseThrow();
        return new Rate(
                plan,
                bandwidth,
                tested.isStall(trial.standstillNanos()),
                tested.link().ends().get(side).info(),
                outcomes.get(side));
    }

    /** What the first end sent in the run that finished last. */
    SteadyRun steady() {
        return outcomes.getFirst().steady().orElseThrow();
    }

    /**
     * A send completes only once the receiver has taken it. So a receiver that waited for a CPU makes one sample too low, and
     * its backlog makes another too high. If most samples agree, they are the link's rate.
     */
    private static Optional<Bandwidth> agreeingSamples(List<Throughput> samples) {
        double median = samples.stream()
                .mapToDouble(Throughput::messagesPerSecond)
                .sorted()
                .toArray()[samples.size() / 2];
        List<Throughput> agreeing = samples.stream()
                .filter(sample -> Math.abs(sample.messagesPerSecond() - median) <= Rate.STEADY_SPREAD / 2 * median)
                .toList();
        return agreeing.size() >= FEWEST_AGREEING && 2 * agreeing.size() > samples.size()
                ? Optional.of(Rate.sumOf(List.of(agreeing)))
                : Optional.empty();
    }

    /** No backlog can raise the rate of the whole run, less the one round trip in it. */
    private Bandwidth notAboveWholeRun(Bandwidth steady, Throughput whole) {
        long nanos = Math.max(whole.windowNanos() - roundTripNanos, whole.windowNanos() / 2);
        Bandwidth bound = Bandwidth.of(new Throughput(whole.sizeBytes(), whole.messages(), nanos, 0, 0));
        return bound.gbps() < steady.gbps() ? bound : steady;
    }

    /** One whole run. Where the ceiling is unknown, a run that turns out much too short is taken again. */
    Rate run(Duration window) {
        arm(window);
        long count = countFor(window);
        start();
        Rate rate = finish();
        return countFor(window) > 2 * count && ceilingGbps == 0 ? run(window) : rate;
    }

    @Override
    public void close() {
        trial.close();
    }
}
