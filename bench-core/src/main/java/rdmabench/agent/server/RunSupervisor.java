package rdmabench.agent.server;

import static rdmabench.spec.InvalidSpecException.require;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.Limits;
import rdmabench.control.PeerState;
import rdmabench.endpoint.Oversight;
import rdmabench.model.Latency;
import rdmabench.os.Deadline;
import rdmabench.os.RunException;
import rdmabench.os.ThreadTimes;
import rdmabench.result.BandwidthResult;
import rdmabench.result.SteadyRun;
import rdmabench.result.Throughput;
import rdmabench.spec.RunLength;

/**
 * Supervises one run on an agent. It delays the run until the start command, limits its length, and samples an endless
 * run.
 */
final class RunSupervisor implements Oversight {

    final CompletableFuture<Answer> armed = new CompletableFuture<>();

    private final Job job;
    private final Duration longest;

    /** Readings of an endless run that are further apart than this show that the loop or the process was held up. */
    private final long usualGapNanos;

    private final CountDownLatch started = new CountDownLatch(1);
    private CompletableFuture<Answer> outcome = armed;
    private volatile Deadline end = Deadline.NEVER;

    private long startNanos;
    private Supplier<ThreadTimes> times = () -> ThreadTimes.NONE;
    private ThreadTimes timesAtStart = ThreadTimes.NONE;
    private volatile long standstillNanos;

    private long nanos;
    private long sent;
    private long received;
    private long stallNanos;
    private long longestStallNanos;
    private long pausedNanos;
    private long ranNanos;
    private long longestGapNanos;
    private long waitedNanosAtSample;

    RunSupervisor(Job job, RunLength length, Duration timeout) {
        this.usualGapNanos = length instanceof RunLength.Endless endless
                ? 2 * endless.interval().toNanos()
                : 0;
        this.job = job;
        this.longest = Limits.longestRun(length, timeout);
    }

    /** If the run fails before it is ready, that failure is the answer to the arm command. */
    void follow(CompletableFuture<Answer> run) {
        outcome = run;
        var _ = run.exceptionally(failure -> {
            armed.completeExceptionally(failure);
            return new Answer.Done();
        });
    }

    CompletableFuture<Answer> start() {
        require(started.getCount() > 0, "the run has already started");
        end = Deadline.after(longest);
        started.countDown();
        return outcome;
    }

    @Override
    public void ready() {
        times = ThreadTimes.ofCallingThread();
        timesAtStart = times.get();
        armed.complete(new Answer.Done());
        try {
            started.await();
            startNanos = System.nanoTime();
        } catch (InterruptedException e) {
            throw new RunException("the test was closed", e);
        }
    }

    /** For the loop's thread, once its run has ended. */
    Answer outcome(
            Optional<Throughput> sent,
            Optional<SteadyRun> steady,
            Optional<Latency> latency,
            List<Double> roundTripNanos) {
        return new Answer.Outcome(
                sent,
                steady,
                latency,
                roundTripNanos,
                times.get().since(timesAtStart),
                System.nanoTime() - startNanos,
                standstillNanos);
    }

    @Override
    public void standstill(long nanosSoFar) {
        standstillNanos = Math.max(standstillNanos, nanosSoFar);
    }

    /** The coordinator watches the peer, and closes the test if it goes away. */
    @Override
    public PeerState peerState() {
        return PeerState.SILENT;
    }

    @Override
    public boolean stopRequested() {
        if (end.hasPassed()) {
            throw new RunException("the traffic is extremely slow: a short run had not ended after " + end);
        }
        return job.isCancelled();
    }

    @Override
    public synchronized void interval(BandwidthResult result) {
        Throughput leading = result.sent().or(result::received).orElseThrow();
        nanos += leading.windowNanos();
        sent += result.sent().map(Throughput::messages).orElse(0L);
        received += result.received().map(Throughput::messages).orElse(0L);
        long gap = leading.windowNanos();
        pausedNanos += gap > usualGapNanos ? gap : 0;
        longestGapNanos = Math.max(longestGapNanos, gap);
        if (leading.messages() == 0 && loopHasRun()) {
            // A loop that was paused may not have polled yet. So a long gap counts only if the next reading finds
            // nothing either.
            longestStallNanos = Math.max(longestStallNanos, stallNanos + Math.min(gap, usualGapNanos));
        }
        stallNanos = leading.messages() == 0 ? stallNanos + gap : 0;
    }

    /** Whether the loop has had a CPU since the last call. A loop that has not may have completions waiting. */
    private boolean loopHasRun() {
        long before = ranNanos;
        ranNanos = times.get().ranNanos();
        return ranNanos > before || ranNanos == 0;
    }

    synchronized Answer sample() {
        long waited = times.get().since(timesAtStart).waitedNanos();
        Answer progress = new Answer.Progress(
                nanos,
                sent,
                received,
                longestStallNanos,
                pausedNanos + Math.max(0, waited - waitedNanosAtSample),
                longestGapNanos);
        waitedNanosAtSample = waited;
        pausedNanos = 0;
        longestGapNanos = 0;
        nanos = 0;
        sent = 0;
        received = 0;
        longestStallNanos = 0;
        return progress;
    }
}
