package rdmabench.agent.server;

import static java.util.Objects.requireNonNull;
import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import rdmabench.agent.protocol.AgentException;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.Attachment;
import rdmabench.agent.protocol.Command;
import rdmabench.agent.protocol.Limits;
import rdmabench.agent.protocol.Protocol;
import rdmabench.control.LineChannel;
import rdmabench.inventory.InventoryReader;
import rdmabench.inventory.PortWatch;
import rdmabench.model.AdapterInfo;
import rdmabench.model.Inventory;
import rdmabench.model.PortChoice;
import rdmabench.model.QueueLimits;
import rdmabench.os.CloseStack;
import rdmabench.os.Resource;
import rdmabench.os.RunException;
import rdmabench.os.Sysfs;
import rdmabench.spec.TestSpec;
import rdmabench.verbs.CmId;

/** Carries out one coordinator's commands. All its state belongs to one thread, which never waits for a test. */
public final class AgentSession implements Resource {
    private static final Duration RELEASE_TIME = Duration.ofMillis(700);

    private final PortClaims claims;
    private final PortChoice offered;
    private final ExecutorService thread = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Thread.ofPlatform().name("rdmabench-agent").daemon().factory());
    private final Semaphore room = new Semaphore(Limits.WAITING_COMMANDS);
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private final AtomicBoolean closed = new AtomicBoolean();

    private final CloseStack owned = new CloseStack();
    private final Map<String, PortWatch> ports = new HashMap<>();
    private final Map<Long, Job> jobs = new HashMap<>();
    private final Map<Long, TestEnd> ends = new HashMap<>();
    private @Nullable Inventory inventory;
    private Duration timeout = TestSpec.DEFAULT_TIMEOUT;

    /** For the only coordinator of this process. */
    public AgentSession(PortChoice offered) {
        this(new PortClaims(), offered);
    }

    AgentSession(PortClaims claims, PortChoice offered) {
        this.claims = claims;
        this.offered = offered;
    }

    /** Serves a channel until it ends. The result completes when everything has been released. */
    CompletableFuture<Void> serve(LineChannel channel) {
        channel.whenEnded(_ -> close());
        channel.start(Limits.COMMAND_BYTES, line -> {
            Protocol.Request request = Protocol.read(line, Protocol.Request.class);
            var _ = execute(request.command()).thenAccept(answer -> {
                if (answer instanceof Answer.Welcome) {
                    channel.setPatience(((Command.Hello) request.command()).timeout());
                }
                channel.send(Protocol.write(new Protocol.Reply(request.number(), answer)));
            });
        });
        return released;
    }

    /** A command that fails completes normally, with {@link Answer.Failed}. */
    public CompletableFuture<Answer> execute(Command command) {
        if (closed.get() || !room.tryAcquire()) {
            throw new RejectedExecutionException("more than " + Limits.WAITING_COMMANDS + " commands are waiting");
        }
        return CompletableFuture.completedFuture(command)
                .thenComposeAsync(this::dispatch, thread)
                .exceptionally(AgentException::toAnswer)
                .whenComplete((_, _) -> room.release());
    }

    private CompletableFuture<Answer> dispatch(Command command) {
        require(
                !closed.get() && (inventory == null) == (command instanceof Command.Hello),
                "a session starts with one hello");
        return switch (command) {
            case Command.Hello hello -> CompletableFuture.completedFuture(welcome(hello));
            case Command.Observe port -> CompletableFuture.completedFuture(observe(port));
            case Command.Open order -> open(order);
            case Command.Connect step -> end(step).connect(step);
            case Command.SetPeerAddresses step -> end(step).setPeerAddresses(step.peer());
            case Command.Arm step -> end(step).arm(step);
            case Command.Start step -> end(step).supervisor().start();
            case Command.Sample step ->
                CompletableFuture.completedFuture(end(step).supervisor().sample());
            case Command.Close step -> closeTest(step.test());
            case Command.TcpListen order ->
                TcpEnd.listen(tcpJob(order.test(), order.attachment(), order.streams()), order, timeout);
            case Command.TcpSend order -> {
                Limits.requireWithin("a TCP run", order.length(), Limits.TIMED_RUN);
                yield TcpEnd.send(tcpJob(order.test(), order.attachment(), order.streams()), order, timeout);
            }
        };
    }

    private Answer welcome(Command.Hello hello) {
        require(
                hello.protocol() == Protocol.VERSION,
                "it uses version " + Protocol.VERSION + " of the protocol, and the client " + hello.protocol()
                        + "; install the same release of rdmabench on both hosts");
        Limits.requireWithin("--timeout", hello.timeout(), Limits.TIMEOUT);
        timeout = hello.timeout();
        inventory = InventoryReader.read(Sysfs.HOST);
        return new Answer.Welcome(inventory, !inventory.adapters().isEmpty() && hasCm(), offered);
    }

    private static boolean hasCm() {
        try {
            CmId.create(false).close();
            return true;
        } catch (RunException e) {
            return false;
        }
    }

    private PortWatch claim(String device, int port) {
        String name = AdapterInfo.portName(device, port);
        if (!ports.containsKey(name)) {
            require(offered.allows(device, port), "this server offers only " + offered);
            require(
                    requireNonNull(inventory)
                            .adapter(device)
                            .flatMap(adapter -> adapter.port(port))
                            .isPresent(),
                    "there is no port " + name);
            try (CloseStack claim = new CloseStack()) {
                claim.push(claims.claim(name));
                ports.put(name, claim.push(PortWatch.open(Sysfs.HOST, device, port)));
                owned.push(claim.transfer());
            }
        }
        return requireNonNull(ports.get(name));
    }

    private Answer observe(Command.Observe port) {
        PortWatch watch = claim(port.device(), port.port());
        return new Answer.Observation(watch.counters(), watch.takeEvents());
    }

    private CompletableFuture<Answer> open(Command.Open order) {
        Limits.check(order.plan());
        require(order.secret().matches("[0-9a-f]{32}"), "a run's secret is 32 hexadecimal digits");

        int deepestQueue = requireNonNull(inventory)
                .adapter(order.attachment().device())
                .flatMap(AdapterInfo::queueLimits)
                .map(QueueLimits::depth)
                .orElse(Integer.MAX_VALUE);
        TestSpec spec = order.plan().toSpec(order.attachment().path(), order.processors(), timeout, deepestQueue);
        TestEnd end = new TestEnd(
                admit(
                        order.test(),
                        order.attachment(),
                        spec.queues().qps(),
                        order.plan().memoryBytes()),
                order,
                spec);
        ends.put(order.test(), end);
        return end.open();
    }

    private Job tcpJob(long test, Attachment attachment, int streams) {
        requireRange("the TCP streams", streams, 1, Limits.TCP_STREAMS);
        return admit(test, attachment, streams, (long) streams * TcpEnd.BLOCK_BYTES);
    }

    private Job admit(long test, Attachment attachment, int qps, long memoryBytes) {
        jobs.values().removeIf(Job::isClosed);
        require(!jobs.containsKey(test), "test " + test + " is already open");
        requireRange("a client's open tests", jobs.size() + 1L, 1, Limits.TESTS);
        requireRange(
                "a client's queue pairs",
                qps + jobs.values().stream().mapToLong(job -> job.qps).sum(),
                1,
                Limits.QPS);
        requireRange(
                "a client's bytes of memory",
                memoryBytes
                        + jobs.values().stream()
                                .mapToLong(job -> job.memoryBytes)
                                .sum(),
                1,
                Limits.MEMORY_BYTES);
        claim(attachment.device(), attachment.port());
        Job job = Job.start(qps, memoryBytes);
        jobs.put(test, job);
        return job;
    }

    private TestEnd end(Command.Step step) {
        TestEnd end = ends.get(step.test());
        require(end != null, "test " + step.test() + " is not open");
        return requireNonNull(end);
    }

    private CompletableFuture<Answer> closeTest(long test) {
        ends.remove(test);
        Job job = jobs.get(test);
        return job == null ? CompletableFuture.completedFuture(new Answer.Done()) : job.cancel();
    }

    public CompletableFuture<Void> released() {
        return released;
    }

    /** Waits briefly for resources to be released, even on an interrupted thread. */
    public static void awaitRelease(CompletableFuture<?> release) {
        release.handle((_, _) -> true)
                .completeOnTimeout(false, RELEASE_TIME.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }

    /** Returns at once. The ports are given back only when their tests have ended. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            thread.execute(() -> {
                try (owned) {
                    CompletableFuture.allOf(
                                    jobs.values().stream().map(Job::cancel).toArray(CompletableFuture[]::new))
                            .exceptionally(_ -> null)
                            .join();
                } finally {
                    released.complete(null);
                }
            });
            thread.shutdown();
        }
    }
}
