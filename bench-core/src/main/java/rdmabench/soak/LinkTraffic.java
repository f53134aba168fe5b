package rdmabench.soak;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.Trial;
import rdmabench.agent.client.TrialException;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.Limits;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.os.CloseStack;
import rdmabench.os.Deadline;
import rdmabench.os.Resource;
import rdmabench.os.RunException;
import rdmabench.spec.RunLength;

/** The running traffic of one link. Its methods throw a {@link TrialException} if the link has broken. */
final class LinkTraffic implements Resource {
    /** How long the first writes may take, beyond two round trips, before the wait counts as a stall. */
    private static final Duration START_UP = Duration.ofMillis(250);

    /** An idle loop sleeps, so its queues must cover this long beyond the round trip. */
    private static final Duration WAKE_UP = Duration.ofNanos(300_000);

    private static final int FEWEST_READS = 4;
    private static final int READS_GROWTH = 32;

    /** The reads keep a CPU busy, so they take only this share of an interval. */
    private static final double READ_SHARE = 0.02;

    private final Link link;
    private final Trial unverified;
    private final Trial verified;
    private final Trial reads;
    private final CloseStack owned;
    private @Nullable FutureTask<List<Double>> burst;
    private long readCount = FEWEST_READS;

    private LinkTraffic(Link link, Trial unverified, Trial verified, Trial reads, CloseStack owned) {
        this.link = link;
        this.unverified = unverified;
        this.verified = verified;
        this.reads = reads;
        this.owned = owned;
    }

    /** Returns once the traffic is steady. {@code standstill} gets the nanoseconds for which the link stood still before that. */
    static LinkTraffic start(Link link, TestPlan unverifiedPlan, TestPlan verifiedPlan, LongConsumer standstill) {
        try (CloseStack owned = new CloseStack()) {
            Trial reads = owned.push(Trial.open(link, SoakPlans.READS));
            Trial verified = owned.push(Trial.open(link, verifiedPlan));
            Trial unverified = owned.push(Trial.open(link, unverifiedPlan));
            // The first run compiles a loop, which would take CPU time from the writes.
            standstill.accept(reads.run(SoakPlans.READS.sizeBytes(), new RunLength.Counted(FEWEST_READS))
                    .getFirst()
                    .standstillNanos());
            verified.arm(verifiedPlan.sizeBytes(), verifiedPlan.length());
            unverified.arm(unverifiedPlan.sizeBytes(), unverifiedPlan.length());
            verified.start();
            unverified.start();
            Deadline limit = Deadline.after(START_UP.plus(link.roundTrip().multipliedBy(2)));
            do {
                requireRunning(unverified, Deadline.after(SoakSpec.RESOLUTION.multipliedBy(2)));
            } while (unverified.sample().stream().anyMatch(end -> end.sentMessages() == 0) && !limit.hasPassed());
            verified.sample();
            return new LinkTraffic(link, unverified, verified, reads, owned.transfer());
        }
    }

    /** The verified stream is asked first, because corrupt data is the more serious failure. */
    void requireRunning() {
        requireRunning(verified, Deadline.after(Duration.ZERO));
        requireRunning(unverified, Deadline.after(Duration.ZERO));
    }

    private static void requireRunning(Trial trial, Deadline until) {
        if (trial.hasEnded(until)) {
            trial.finish();
            throw new RunException("the traffic ended early");
        }
    }

    /** From {@code a} to {@code b}, then back. {@code ceilingGbps} is 0 if it is unknown. */
    List<Sample> sample(double ceilingGbps) {
        List<Answer.Progress> bulk = unverified.sample();
        List<Answer.Progress> checked = verified.sample();
        TestPlan plan = unverified.plan();
        return IntStream.of(0, 1)
                .mapToObj(side -> {
                    Answer.Progress sender = bulk.get(side);
                    Answer.Progress receiver = checked.get(1 - side);
                    return new Sample(
                            new Sample.Part(sender.sentMessages() * plan.sizeBytes(), sender.nanos()),
                            new Sample.Part(
                                    receiver.receivedMessages()
                                            * verified.plan().sizeBytes(),
                                    receiver.nanos()),
                            Math.min(
                                    sender.longestStallNanos(),
                                    checked.get(side).longestStallNanos()),
                            (long) plan.sizeBytes() * plan.queues().qps()
                                    + verified.plan().bytesInFlight(),
                            lostShare(sender, ceilingGbps));
                })
                .toList();
    }

    /**
     * A delay of our thread costs nothing while the queues last. With 40 ms of work queued, a delay of 30 ms leaves the link
     * full, and delays of 50 ms leave it idle a fifth of the time at most. If the locked memory allowed only half a round trip
     * of work, the link is idle half of the time.
     */
    private double lostShare(Answer.Progress sender, double ceilingGbps) {
        double delayed = (double) sender.delayedNanos() / Math.max(1, sender.nanos());
        if (ceilingGbps == 0) {
            return delayed;
        }
        double queuedNanos = unverified.plan().bytesInFlight() * Byte.SIZE / ceilingGbps;
        long roundTrip = link.roundTrip().toNanos();
        double tooShallow = Math.max(0, 1 - queuedNanos / (roundTrip + WAKE_UP.toNanos()));
        double most = Math.max(0, 1 - queuedNanos / (roundTrip + sender.longestGapNanos()));
        return Math.min(most, tooShallow + delayed);
    }

    /** Starts a short burst of reads in the background, unless one is running or has failed. */
    void startReads() {
        if (burst == null) {
            RunLength length = new RunLength.Counted(readCount);
            burst = new FutureTask<>(() ->
                    reads.run(SoakPlans.READS.sizeBytes(), length).getFirst().roundTripNanos());
            Thread.ofVirtual().name("rdmabench-reads").start(burst);
        }
    }

    /**
     * The round trips in nanoseconds, if a burst has finished. A failed burst does not count as a break: reads can time
     * out behind the writes on a very slow link, and a real break stops the writes too.
     */
    List<Double> takeReads(Duration interval) {
        if (burst == null || burst.state() != Future.State.SUCCESS) {
            return List.of();
        }
        List<Double> nanos = burst.resultNow();
        burst = null;
        double mean = nanos.stream().mapToDouble(each -> each).average().orElseThrow();
        readCount = Math.clamp(
                (long) Math.min((double) READS_GROWTH * readCount, READ_SHARE * interval.toNanos() / mean),
                FEWEST_READS,
                Limits.KEPT_SAMPLES);
        return nanos;
    }

    @Override
    public void close() {
        if (burst != null) {
            burst.cancel(true);
        }
        owned.close();
    }
}
