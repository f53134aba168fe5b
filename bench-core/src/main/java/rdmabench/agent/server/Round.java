package rdmabench.agent.server;

import static rdmabench.spec.InvalidSpecException.require;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import rdmabench.agent.protocol.Answer;
import rdmabench.control.PeerState;
import rdmabench.endpoint.Oversight;
import rdmabench.model.Latency;
import rdmabench.os.Deadline;
import rdmabench.os.RunException;
import rdmabench.os.ThreadTimes;
import rdmabench.result.BandwidthResult;
import rdmabench.result.Throughput;

/** Oversees one run on an agent: holds it at the start line, ends it in time, and follows an endless one. */
final class Round implements Oversight {

    final CompletableFuture<Answer> armed = new CompletableFuture<>();

    private final Job job;
    private final Duration longest;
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

    Round(Job job, Duration longest) {
        this.job = job;
        this.longest = longest;
    }

    /** A run that fails before it is ready answers the arming with its failure. */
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
            List<Throughput> steadySamples,
            Optional<Latency> latency,
            List<Double> roundTripNanos) {
        return new Answer.Outcome(
                sent,
                steadySamples,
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
        stallNanos = leading.messages() == 0 ? stallNanos + leading.windowNanos() : 0;
        longestStallNanos = Math.max(longestStallNanos, stallNanos);
    }

    synchronized Answer sample() {
        Answer progress = new Answer.Progress(nanos, sent, received, longestStallNanos);
        nanos = 0;
        sent = 0;
        received = 0;
        longestStallNanos = 0;
        return progress;
    }
}
