package rdmabench.endpoint;

import static java.util.Objects.requireNonNull;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import rdmabench.loop.Marks;
import rdmabench.loop.MeasuredWindow;
import rdmabench.loop.ProgressLog;
import rdmabench.loop.Stop;
import rdmabench.loop.WarmUp;
import rdmabench.os.CloseStack;
import rdmabench.os.RunException;
import rdmabench.result.BandwidthResult;
import rdmabench.result.LatencyResult;
import rdmabench.result.PeakRate;
import rdmabench.result.SteadyState;
import rdmabench.result.Throughput;
import rdmabench.spec.Metric;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Transport;
import rdmabench.verbs.FailedCompletionException;

/** One measurement of one message size, on as many threads as the endpoint has queue groups. */
final class Run implements Watchdog.Verdict {
    /** A link slower than this may be taken for dead while a batch of unsignalled messages crosses it. */
    private static final long SLOWEST_BYTES_PER_MILLI = 1000;

    private final Endpoint endpoint;
    private final TestSpec spec;
    private final int sizeBytes;
    private final RunLength length;
    private final Oversight oversight;
    private final Stop stop = new Stop();
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
    private final List<Worker> workers = new ArrayList<>();
    private final StartLine startLine;
    private volatile @Nullable Timekeeper timekeeper;

    Run(Endpoint endpoint, int sizeBytes, RunLength length, Oversight oversight) {
        this.endpoint = endpoint;
        this.spec = endpoint.basis.spec();
        this.sizeBytes = sizeBytes;
        this.length = length;
        this.oversight = oversight;
        this.startLine = new StartLine(endpoint.groups.size(), stop);
    }

    Run execute() {
        requireRange("--size", sizeBytes, 1, spec.workload().sizeBytes());

        // The helpers end first, while the watchdog can still stop them.
        try (CloseStack watch = new CloseStack();
                Arena arena = Arena.ofConfined();
                CloseStack helpers = new CloseStack()) {
            lead(arena, watch, helpers);
        }
        RuntimeException cause = failure.get();
        if (cause != null) {
            throw cause;
        }
        return this;
    }

    private void lead(Arena arena, CloseStack watch, CloseStack helpers) {
        try {
            WarmUp.run(spec, endpoint.basis.role(), endpoint.basis.postsCredits());
            Worker own = new Worker(endpoint, endpoint.groups.getFirst(), sizeBytes, length, stop, arena);
            workers.add(own);
            for (int index = 1; index < endpoint.groups.size(); index++) {
                workers.add(startHelper(index, helpers));
            }
            Watchdog watchdog = watch.push(newWatchdog());
            watchdog.start();
            WarmUp.makeRoom();
            oversight.ready();
            watchdog.arm();
            startLine.open();
            if (startLine.cross()) {
                MeasuredWindow.run(own.loop);
            }
        } catch (RuntimeException e) {
            fail(e);
            startLine.open();
        }
    }

    /** Returns once the helper has built its loop. */
    private Worker startHelper(int index, CloseStack helpers) {
        CompletableFuture<Worker> built = new CompletableFuture<>();
        Thread thread = Thread.ofPlatform()
                .name("rdmabench-loop-" + index)
                .daemon()
                .start(() -> {
                    try (Arena arena = Arena.ofConfined()) {
                        endpoint.cpus.pinCallingThread(index);
                        Worker worker =
                                new Worker(endpoint, endpoint.groups.get(index), sizeBytes, length, stop, arena);
                        built.complete(worker);
                        if (startLine.cross()) {
                            MeasuredWindow.run(worker.loop);
                        }
                    } catch (RuntimeException e) {
                        fail(e);
                    } finally {
                        built.cancel(false);
                    }
                });
        helpers.defer(() -> Threads.join(thread));
        return built.join();
    }

    private Watchdog newWatchdog() {
        Meter sent = meter(Direction.SENT);
        Meter received = meter(Direction.RECEIVED);
        Timekeeper keeper = new Timekeeper(length, sizeBytes, sent, received, oversight);
        timekeeper = keeper;
        long silentMessages = (long) spec.queues().qps() * spec.queues().cqModeration();
        Duration pause = spec.pacing().longestSilence(sizeBytes, silentMessages).plus(oversight.peerPause());
        Duration patience = spec.timeout()
                .plusMillis(silentMessages * sizeBytes / SLOWEST_BYTES_PER_MILLI)
                .plus(pause);
        // A receiver's time starts with the first arrival, so it can end one pause after the sender's.
        Duration lag = length instanceof RunLength.Timed ? pause : Duration.ZERO;
        List<Standstill> standstills = spec.workload().metric() == Metric.LATENCY
                ? List.of(new Standstill(List.of(sent, received)))
                : List.of(new Standstill(List.of(sent)), new Standstill(List.of(received)));
        return new Watchdog(standstills, keeper, oversight, patience, lag, this);
    }

    private Meter meter(Direction direction) {
        return new Meter(workers, direction, endpoint.basis.adapter().ports().size() > 1);
    }

    @Override
    public void stop() {
        if (!(length instanceof RunLength.Endless) && !isWindowClosed()) {
            failure.compareAndSet(null, new RunException("stopped before the end of the test"));
        }
        stop.request();
    }

    /** perftest stops dead when its time is up, so a request that fails after the window says nothing about the link. */
    @Override
    public void fail(RuntimeException cause) {
        if (!(cause instanceof FailedCompletionException && isWindowClosed())) {
            failure.compareAndSet(null, cause);
        }
        stop.request();
    }

    private boolean isWindowClosed() {
        Timekeeper keeper = timekeeper;
        return keeper != null && keeper.window().isPresent();
    }

    @Override
    public RunException missingMessages(String observation) {
        Meter received = meter(Direction.RECEIVED);
        Meter counted = received.hasTraffic() ? received : meter(Direction.SENT);
        String progress = counted.messages()
                + (length instanceof RunLength.Counted
                        ? " of " + length.messagesPerQp() * spec.queues().qps()
                        : "")
                + (received.hasTraffic() ? " messages arrived" : " messages completed");
        Transport transport = spec.workload().transport();
        String cause = transport.isReliable()
                ? "the link is cut or drops RDMA packets, the peer is frozen, or it was given other options"
                : "the rest were lost, and " + transport + " does not send a message again";
        return new RunException(observation + ", and only " + progress + ": " + cause);
    }

    BandwidthResult bandwidth() {
        Meter sent = meter(Direction.SENT);
        Meter received = meter(Direction.RECEIVED);
        long verified = 0;
        if (spec.workload().verified()) {
            verified = spec.workload().operation().fetches() ? sent.messages() : received.messages();
        }
        if (length instanceof RunLength.Counted) {
            Optional<Throughput> whole = sent.whole(sizeBytes, peak());
            return new BandwidthResult(whole, received.whole(sizeBytes, 0), verified, steadySamples(whole));
        }
        BandwidthResult window =
                requireNonNull(timekeeper).window().orElse(new BandwidthResult(Optional.empty(), Optional.empty(), 0));
        if (window.sent().map(Throughput::messages).orElse(1L) == 0
                || window.received().map(Throughput::messages).orElse(1L) == 0) {
            throw emptyWindow();
        }
        return new BandwidthResult(window.sent(), window.received(), verified);
    }

    private RunException emptyWindow() {
        String observation = "nothing completed in the measured window";
        Duration pause = spec.pacing().longestSilence(sizeBytes, spec.queues().cqModeration());
        return length instanceof RunLength.Timed timed && pause.compareTo(timed.window()) > 0
                ? new RunException(
                        observation
                                + ", which is too short for this --rate_limit; raise --duration, or lower --burst_size or --cq-mod")
                : missingMessages(observation);
    }

    private List<Throughput> steadySamples(Optional<Throughput> whole) {
        List<ProgressLog> logs = new ArrayList<>();
        for (Worker worker : workers) {
            if (worker.progress != null) {
                logs.add(worker.progress);
            }
        }
        return logs.isEmpty()
                ? List.of()
                : SteadyState.slices(logs, whole.orElseThrow(), spec.pacing().idleSleepNanos());
    }

    private double peak() {
        List<Marks> marks = new ArrayList<>();
        for (Worker worker : workers) {
            if (worker.marks != null) {
                marks.add(worker.marks);
            }
        }
        return PeakRate.messagesPerSecond(marks);
    }

    LatencyResult latency() {
        return new LatencyResult(
                sizeBytes, workers.getFirst().roundTrips, spec.workload().isPingPong());
    }
}
