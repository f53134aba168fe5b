package rdmabench.soak;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.TrialException;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.campaign.LinkRun;
import rdmabench.diagnosis.FailureDiagnosis;
import rdmabench.model.Ceiling;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.Latency;
import rdmabench.model.Measurement;
import rdmabench.model.TestFailure;
import rdmabench.os.Deadline;
import rdmabench.os.Resource;
import rdmabench.result.LatencyResult;

/**
 * Keeps one link loaded. After a break it reconnects in the background, so that the other links and the lines go on.
 *
 * <p>The queues grow with the link's rate. On a 400 Gb/s link they are first sized for 0.8 Gb/s, and are enlarged whenever the
 * link carries half of what they were sized for. Queues for 400 Gb/s would hold half an hour of work on a link that carries
 * 10 Mb/s, and the verified stream might time out behind them.
 */
final class SoakedLink implements Resource {
    private static final int FIRST_FRACTION = 512;
    private static final int GROWTH = 32;
    private static final Duration RECONNECT_PAUSE = Duration.ofMillis(200);

    final LinkRun run;
    final LinkLog log;
    private final SoakPlans plans;

    /** 0 if it is unknown. */
    private final double ceilingGbps;

    private double sizedForGbps;
    private @Nullable LinkTraffic load;
    private @Nullable FutureTask<LinkTraffic> connecting;
    private @Nullable Finding failure;
    private int attempts;

    SoakedLink(LinkRun run, LinkLog log, int links) {
        this.run = run;
        this.log = log;
        plans = new SoakPlans(run.link(), links);
        ceilingGbps = run.judge(Flow.A_TO_B).ceiling().map(Ceiling::gbps).orElse(0.0);
        sizedForGbps = ceilingGbps > 0 ? ceilingGbps / FIRST_FRACTION : Double.POSITIVE_INFINITY;
    }

    /** Starts the traffic if it is stopped, and waits until it is steady. */
    void start() {
        if (load == null) {
            load = LinkTraffic.start(
                    run.link(), unverifiedPlan(), plans.verified, run.tested(Flow.A_TO_B)::noteStandstill);
        }
    }

    private TestPlan unverifiedPlan() {
        return plans.unverified(sizedForGbps);
    }

    /** Throws if the traffic has failed. */
    List<Sample> sample() {
        LinkTraffic running = requireNonNull(load);
        running.requireRunning();
        return running.sample(ceilingGbps);
    }

    /** Stops the traffic if it needs larger queues, and returns whether it did. */
    boolean stopIfOutgrown(List<Sample> samples) {
        double gbps = samples.stream().mapToDouble(Sample::gbps).max().orElse(0);
        if (sizedForGbps >= ceilingGbps || 2 * gbps < sizedForGbps) {
            return false;
        }
        sizedForGbps = Math.min(ceilingGbps, Math.max(GROWTH * sizedForGbps, GROWTH * gbps));
        close();
        return true;
    }

    /** Notices a break or a reconnection. It does not wait for either. */
    void supervise() {
        guarded(() -> {
            if (load != null) {
                load.requireRunning();
            } else if (connecting == null) {
                connecting = reconnect();
            } else if (connecting.isDone()) {
                FutureTask<LinkTraffic> done = connecting;
                connecting = null;
                if (done.state() == Future.State.FAILED) {
                    throw done.exceptionNow() instanceof RuntimeException e
                            ? e
                            : new IllegalStateException(done.exceptionNow());
                }
                load = done.resultNow();
                attempts = 0;
                log.connected();
            }
        });
    }

    /** A flap can move a GID to another index, and can leave RDMA CM unusable. So both ways to connect take turns. */
    private FutureTask<LinkTraffic> reconnect() {
        Link link = attempts++ % 2 == 0 || run.link().a().info().adapter().iwarp()
                ? run.link()
                : run.link().withoutCm();
        Deadline pause = Deadline.after(log.isBroken() ? RECONNECT_PAUSE : Duration.ZERO);
        TestPlan plan = unverifiedPlan();
        FutureTask<LinkTraffic> task = new FutureTask<>(() -> {
            pause.await();
            return LinkTraffic.start(link, plan, plans.verified, run.tested(Flow.A_TO_B)::noteStandstill);
        });
        Thread.ofVirtual().name("rdmabench-reconnect").start(task);
        return task;
    }

    void startReads() {
        if (load != null) {
            load.startReads();
        }
    }

    /** Hands the log what the link has carried since the last call. */
    void endInterval(Duration interval) {
        guarded(() -> {
            if (load != null) {
                log.addLatencies(load.takeReads(interval));
                List<Sample> samples = sample();
                log.add(samples, !stopIfOutgrown(samples));
            }
        });
    }

    boolean hasFailed() {
        return failure != null;
    }

    /** Ends this link's soak. */
    void fail(Finding cause) {
        failure = cause;
        close();
    }

    /** Any failure of this work ends the link's soak. */
    void attempt(Runnable work) {
        try {
            work.run();
        } catch (TrialException e) {
            fail(FailureDiagnosis.of(e.failure(), "the soak"));
        }
    }

    /** Corrupt data ends this link's soak. Any other failure is a break, after which it reconnects. */
    private void guarded(Runnable work) {
        try {
            work.run();
        } catch (TrialException e) {
            close();
            if (e.failure().cause() == TestFailure.Cause.CORRUPT_DATA) {
                fail(FailureDiagnosis.of(e.failure(), "the soak"));
            } else {
                log.broken(e.failure().end(), e.failure().message());
            }
        }
    }

    /** Adds the figures and the findings to the run. */
    void record() {
        log.directions.forEach(
                direction -> log.noteEarlierStall(run.tested(direction.flow).stallNanos()));
        if (failure != null) {
            run.fail(failure);
        }
        log.rules().forEach(rule -> run.rule(rule.name(), rule.findings(), rule.detail()));
        if (!log.hasIntervals()) {
            return;
        }
        TestPlan unverified = unverifiedPlan();
        for (DirectionLog direction : log.directions) {
            run.add(plans.verified
                    .measurement(direction.flow, direction.verified.bandwidth(plans.verified.sizeBytes()))
                    .withPurpose(Measurement.Purpose.VERIFIED));
        }
        for (DirectionLog direction : log.directions) {
            run.add(unverified
                    .measurement(direction.flow, direction.unverified.bandwidth(unverified.sizeBytes()))
                    .withPurpose(Measurement.Purpose.UNVERIFIED));
        }
        if (log.roundTrips.count() > 0) {
            Latency latency = Latency.of(new LatencyResult(SoakPlans.READS.sizeBytes(), log.roundTrips, false));
            run.add(SoakPlans.READS.measurement(Flow.A_TO_B, latency).withPurpose(Measurement.Purpose.UNDER_LOAD));
        }
        run.noteWrites(log.directions.stream().map(DirectionLog::provedGbps).toList());
        run.endurance(log.endurance());
    }

    /** Stops the traffic. What a cancelled reconnection had opened is released when its agents are closed. */
    @Override
    public void close() {
        if (connecting != null && !connecting.cancel(true) && connecting.state() == Future.State.SUCCESS) {
            load = connecting.resultNow();
        }
        connecting = null;
        LinkTraffic running = load;
        load = null;
        if (running != null) {
            running.close();
        }
    }
}
