package rdmabench.endpoint;

import static java.util.Objects.requireNonNull;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import rdmabench.loop.Direction;
import rdmabench.loop.Marks;
import rdmabench.loop.MeasuredWindow;
import rdmabench.loop.ProgressLog;
import rdmabench.loop.Stop;
import rdmabench.os.Affinity;
import rdmabench.os.Clock;
import rdmabench.os.CloseStack;
import rdmabench.os.RunException;
import rdmabench.result.BandwidthResult;
import rdmabench.result.LatencyResult;
import rdmabench.result.PeakRate;
import rdmabench.result.SteadyRun;
import rdmabench.result.SteadyState;
import rdmabench.result.Throughput;
import rdmabench.spec.Metric;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Transport;
import rdmabench.verbs.FailedCompletionException;

/** One measurement of one message size, on as many threads as the endpoint has queue groups. */
final class Run implements Watchdog.Target {
    /** The timeout allows for unsignalled messages at this rate. A slower link may be reported as dead. */
    private static final long SLOWEST_BYTES_PER_MILLI = 1000;

    private final ConnectedEndpoint connected;
    private final Endpoint endpoint;
    private final TestSpec spec;
    private final int sizeBytes;
    private final RunLength length;
    private final Oversight oversight;
    private final Stop stop = new Stop();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final List<LoopThread> threads = new ArrayList<>();
    private final StartBarrier startBarrier;
    private volatile @Nullable Timekeeper timekeeper;

    Run(ConnectedEndpoint connected, int sizeBytes, RunLength length, Oversight oversight) {
        this.connected = connected;
        this.endpoint = connected.endpoint;
        this.spec = endpoint.context.spec();
        this.sizeBytes = sizeBytes;
        this.length = length;
        this.oversight = oversight;
        this.startBarrier = new StartBarrier(endpoint.groups.size(), stop);
    }

    Run execute() {
        requireRange("--size", sizeBytes, 1, spec.workload().sizeBytes());

        // The helpers end first, while the watchdog can still stop them.
        try (CloseStack watch = new CloseStack();
                Arena arena = Arena.ofConfined();
                CloseStack helpers = new CloseStack()) {
            lead(arena, watch, helpers);
        }
        Throwable cause = failure.get();
        if (cause instanceof Error error) {
            throw error;
        }
        if (cause != null) {
            throw (RuntimeException) cause;
        }
        return this;
    }

    private void lead(Arena arena, CloseStack watch, CloseStack helpers) {
        try {
            connected.warmUp();
            threads.add(build(0, arena));
            for (int index = 1; index < endpoint.groups.size(); index++) {
                threads.add(startHelper(index, helpers));
            }
            watch.push(LiveRuns.OF_PROCESS.enter());
            Watchdog watchdog = startWatchdog(watch);
            oversight.ready();
            watchdog.arm();
            startBarrier.open();
            runLoop(threads.getFirst());
        } catch (RuntimeException | Error e) {
            fail(e);
            startBarrier.open();
        }
    }

    private LoopThread build(int index, Arena arena) {
        return LoopThread.build(connected, endpoint.groups.get(index), sizeBytes, length, stop, arena);
    }

    private void runLoop(LoopThread thread) {
        if (startBarrier.await()) {
            MeasuredWindow.run(thread.worker().loop());
        }
    }

    /** Returns once the helper has built its loop. */
    private LoopThread startHelper(int index, CloseStack helpers) {
        CompletableFuture<LoopThread> built = new CompletableFuture<>();
        Thread thread = startThread("rdmabench-loop-" + index, built, () -> {
            try (Arena arena = Arena.ofConfined()) {
                endpoint.cpus.pinCallingThread(index);
                built.complete(build(index, arena));
                runLoop(built.join());
            }
        });
        helpers.defer(() -> Threads.join(thread));
        return built.join();
    }

    /** Returns once the watchdog's thread has left a pinned loop's CPU, which it inherits. */
    private Watchdog startWatchdog(CloseStack watch) {
        Watchdog watchdog = newWatchdog();
        BitSet cpus = endpoint.cpus.cpusOfWatchdog();
        CompletableFuture<Boolean> placed = new CompletableFuture<>();
        if (cpus.equals(endpoint.cpus.cpusOfThread(0))) {
            placed.complete(true);
        }
        Thread thread = startThread("rdmabench-watchdog", placed, () -> {
            if (!placed.isDone()) {
                Affinity.set(cpus);
                placed.complete(true);
            }
            watchdog.watch();
        });
        watch.defer(() -> {
            watchdog.close();
            LockSupport.unpark(thread);
            Threads.join(thread);
        });
        placed.join();
        return watchdog;
    }

    /** Whatever the thread throws fails the run, and ends any wait for {@code ready}. */
    private Thread startThread(String name, CompletableFuture<?> ready, Runnable work) {
        return Thread.ofPlatform()
                .name(name)
                .daemon()
                .uncaughtExceptionHandler((_, cause) -> {
                    fail(cause);
                    ready.cancel(false);
                })
                .start(work);
    }

    private Watchdog newWatchdog() {
        Meter sent = meter(Direction.SENT);
        Meter received = meter(Direction.RECEIVED);
        Timekeeper keeper = new Timekeeper(length, sizeBytes, sent, received, oversight, Clock.SYSTEM);
        timekeeper = keeper;
        long silentMessages = (long) spec.queues().qps() * spec.queues().cqModeration();
        Duration pause = spec.pacing().longestSilence(sizeBytes, silentMessages).plus(oversight.peerPause());
        Duration patience = spec.timeout()
                .plusMillis(silentMessages * sizeBytes / SLOWEST_BYTES_PER_MILLI)
                .plus(pause);
        // A receiver's time starts with the first arrival, so it can end one pause after the sender's.
        Duration lag = length instanceof RunLength.Timed ? pause : Duration.ZERO;
        List<Standstill> standstills = spec.workload().metric() == Metric.LATENCY
                ? List.of(new Standstill(sent.plus(received)))
                : List.of(new Standstill(sent), new Standstill(received));
        return new Watchdog(standstills, keeper, oversight, patience, lag, this, Clock.SYSTEM);
    }

    private Meter meter(Direction direction) {
        List<Meter.Source> sources = new ArrayList<>();
        for (LoopThread thread : threads) {
            thread.source(direction, endpoint.context.adapter().ports().size() > 1)
                    .ifPresent(sources::add);
        }
        return new Meter(sources, spec.workload().metric() == Metric.BANDWIDTH, Clock.SYSTEM);
    }

    @Override
    public void stop() {
        if (!(length instanceof RunLength.Endless) && !isWindowClosed()) {
            failure.compareAndSet(null, new RunException("stopped before the end of the test"));
        }
        stop.request();
    }

    /** perftest stops at once when its time is up, so a request that fails after the window says nothing about the link. */
    private void fail(Throwable cause) {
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
            return new BandwidthResult(whole, received.whole(sizeBytes, 0), verified, steady(whole));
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

    private Optional<SteadyRun> steady(Optional<Throughput> whole) {
        List<ProgressLog> logs = new ArrayList<>();
        for (LoopThread thread : threads) {
            Optional.ofNullable(thread.worker().progress()).ifPresent(logs::add);
        }
        return logs.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        SteadyState.of(logs, whole.orElseThrow(), spec.pacing().idleSleepNanos()));
    }

    private double peak() {
        List<Marks> marks = new ArrayList<>();
        for (LoopThread thread : threads) {
            Optional.ofNullable(thread.worker().marks()).ifPresent(marks::add);
        }
        return PeakRate.messagesPerSecond(marks);
    }

    LatencyResult latency() {
        return new LatencyResult(
                sizeBytes,
                threads.getFirst().worker().roundTrips(),
                spec.workload().isPingPong());
    }
}
