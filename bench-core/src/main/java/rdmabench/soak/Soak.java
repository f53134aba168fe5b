package rdmabench.soak;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rdmabench.agent.client.Agent;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.Trial;
import rdmabench.agent.client.TrialException;
import rdmabench.agent.protocol.AgentException;
import rdmabench.agent.protocol.Limits;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.campaign.Campaign;
import rdmabench.campaign.LinkRun;
import rdmabench.campaign.Plans;
import rdmabench.campaign.TwoHostPlan;
import rdmabench.model.Ceiling;
import rdmabench.model.Flow;
import rdmabench.model.RunEvent;
import rdmabench.os.Deadline;
import rdmabench.os.RunException;
import rdmabench.spec.Operation;
import rdmabench.spec.RunLength;

/** The traffic of {@code soak}: verified writes both ways, with short bursts of reads beside them for the latency. */
public final class Soak implements TwoHostPlan.Traffic {
    private static final int MESSAGE_BYTES = 16 << 10;
    /** One thread compares about this much in each direction. */
    private static final double GBPS_A_THREAD = 50;

    private static final int MAX_THREADS = 8;
    private static final Duration RECONNECT_PAUSE = Duration.ofMillis(200);
    private static final int FEWEST_READS = 4;
    /** The reads keep a processor spinning, so they take only this share of the time. */
    private static final double READ_SHARE = 0.02;

    private static final TestPlan READS = TestPlan.latency(
                    Operation.READ, Long.BYTES, new RunLength.Counted(Limits.KEPT_SAMPLES))
            .with(TestPlan.Trait.REPORTS_SAMPLES);

    private final SoakSpec spec;
    private final Listener listener;
    private @Nullable SoakLog log;
    private long reads = FEWEST_READS;

    /** Hears of the soak as it goes. */
    public interface Listener {
        void interval(Link link, Interval interval);

        void event(RunEvent event);
    }

    public Soak(SoakSpec spec, Listener listener) {
        this.spec = spec;
        this.listener = listener;
    }

    @Override
    public void run(Campaign campaign, List<LinkRun> links) {
        links.getFirst().attempt(() -> run(campaign, links.getFirst()));
    }

    private void run(Campaign campaign, LinkRun run) {
        campaign.begin("the soak");
        campaign.showProgress("");
        TestPlan plan = plan(run);
        SoakLog history = new SoakLog(campaign, run, spec, plan, listener);
        log = history;
        try {
            for (int attempt = 0; !history.isOver(); attempt++) {
                try {
                    runConnected(link(run.link(), attempt), plan, history);
                } catch (TrialException e) {
                    if (e.kind() == AgentException.Kind.CORRUPT_DATA || !history.hasStarted()) {
                        throw e;
                    }
                    history.broken(e);
                    Deadline.after(RECONNECT_PAUSE).await();
                }
            }
        } finally {
            history.conclude(READS);
        }
    }

    /** A flap can move a GID to another index, and can leave RDMA CM out of order, so both ways to connect take turns. */
    private static Link link(Link first, int attempt) {
        return attempt % 2 == 0 || first.a().info().adapter().iwarp()
                ? first
                : new Link(first.a(), first.b(), first.traffic(), false);
    }

    private static TestPlan plan(LinkRun run) {
        double gbps = run.judge(Flow.A_TO_B).ceiling().map(Ceiling::gbps).orElse(0.0);
        int threads = Plans.threads(run.link(), Math.clamp(Math.round(gbps / GBPS_A_THREAD), 1, MAX_THREADS));
        // Together the rings stay within the usual 8 MiB of locked memory.
        int depth = run.link().isSoftware() ? 8 : Math.min(32, 96 / threads);
        return TestPlan.bandwidth(Operation.WRITE, MESSAGE_BYTES, new TestPlan.Queues(threads, threads, depth))
                .bothWays()
                .verifying()
                .lasting(new RunLength.Endless(SoakSpec.RESOLUTION));
    }

    private void runConnected(Link link, TestPlan plan, SoakLog history) {
        try (Trial pings = Trial.open(link, READS);
                Trial load = Trial.open(link, plan)) {
            // The first run compiles the loop, which would hold up the load.
            pings.run(READS.sizeBytes(), new RunLength.Counted(FEWEST_READS));
            load.arm(plan.sizeBytes(), plan.length());
            load.start();
            history.connected();
            while (!history.isOver()) {
                watchInterval(load, pings, history);
            }
        }
    }

    private void watchInterval(Trial load, Trial pings, SoakLog history) {
        Duration length = history.nextInterval();
        Deadline end = Deadline.after(length);
        requireRunning(load, Deadline.after(length.dividedBy(2)), history);
        try {
            List<Double> nanos = pings.run(READS.sizeBytes(), new RunLength.Counted(reads))
                    .getFirst()
                    .roundTripNanos();
            double mean = nanos.stream().mapToDouble(sample -> sample).average().orElseThrow();
            reads = Math.clamp(
                    (long) Math.min(32.0 * reads, READ_SHARE * spec.interval().toNanos() / mean),
                    FEWEST_READS,
                    Limits.KEPT_SAMPLES);
            history.latencies(nanos);
        } catch (TrialException e) {
            // The load's failure may be the graver one.
            requireRunning(load, Deadline.after(Duration.ZERO), history);
            throw e;
        }
        requireRunning(load, end, history);
        history.progress(load.sample());
    }

    private static void requireRunning(Trial load, Deadline until, SoakLog history) {
        try {
            if (load.hasEnded(until)) {
                load.finish();
                throw new RunException("the traffic ended early");
            }
        } catch (Agent.Interrupted e) {
            // The report covers the part of an interval too.
            boolean interrupted = Thread.interrupted();
            try {
                history.progress(load.sample());
            } finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
            throw e;
        }
    }

    @Override
    public String summary(List<LinkRun> links) {
        return requireNonNull(log).summary();
    }
}
