package rdmabench.loop;

import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rdmabench.os.Clock;
import rdmabench.os.Deadline;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.Pacing;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.CompletionWaiter;
import rdmabench.verbs.Completions;
import rdmabench.verbs.ReceiveList;
import rdmabench.verbs.Rotation;
import rdmabench.verbs.SendList;
import rdmabench.verbs.SendRequest;
import rdmabench.verbs.Span;
import rdmabench.verbs.Target;

/**
 * Makes the JIT compile a test's loop before its first message. It runs the same code on requests and completions
 * that never reach a device, because a C peer accepts no extra traffic.
 */
public final class WarmUp implements Wiring {
    /**
     * Set by {@code config/jvm.options}, under which a loop is compiled after a known number of calls, while its caller
     * waits. Otherwise the compiler works in the background, and the warm-up must give it time.
     */
    public static final boolean TUNED_JVM = Boolean.getBoolean("rdmabench.tunedJvm");

    private static final Duration BACKGROUND_COMPILER_TIME = Duration.ofMillis(400);
    private static final int ROUNDS = 32;
    private static final int DOWNCALLS = 100;
    private static final int MESSAGES = 4;

    private final LoopPlan plan;
    private final boolean flows;
    private final Stop stop = new Stop();
    private final long scratch;
    private final SendList sends;
    private final ReceiveList receives;
    private final Completions sent;
    private final Completions received;
    private final @Nullable CompletionWaiter waiter;
    private final @Nullable RoundTrips summarised;

    /**
     * The warm-up runs each loop in two ways. If {@code flows} is true, every poll finds a completion. Otherwise the
     * loop is stalled: no message completes, and the loop is told to stop.
     */
    private WarmUp(Arena arena, LoopPlan plan, boolean flows) {
        this.plan = plan;
        this.flows = flows;
        TestSpec spec = plan.spec();
        scratch = arena.allocate(4L * Long.BYTES, Long.BYTES).address();
        sends = SendList.offWire(arena, List.of(SendRequest.of(Operation.WRITE, Span.NONE, Target.CONNECTED)));
        receives = ReceiveList.offWire(arena);
        // Code that was compiled for an earlier test may lack the branch for credit writes, so their completions must
        // be seen too.
        boolean findsMessages = flows && spec.workload().sends(plan.role());
        boolean findsCredits = plan.credits() && spec.workload().receives(plan.role());
        sent = Completions.offWire(arena, findsMessages || findsCredits ? 1 : 0, SendLane.id(0, findsMessages ? 1 : 0));
        received = Completions.offWire(arena, flows ? 1 : 0, 0);
        waiter = spec.queues().eventVector().isPresent() ? CompletionWaiter.offWire(arena) : null;
        summarised = flows && spec.summarisesLatency() ? RoundTrips.summarised() : null;
        if (!flows) {
            stop.request();
        }
    }

    /** Cheap once the loop is compiled. Call it before every run, because loading a class can discard compiled code. */
    public static void run(TestSpec test, Role role, LoopPlan.Mode mode, boolean credits) {
        Workload workload = test.workload();
        if (workload.isPassive(role)) {
            return;
        }
        // A ping-pong can flow with no peer only at the end that opens it.
        Role flowingRole = workload.isPingPong() ? LoopPlan.opener(workload) : role;
        Role stalledRole = workload.isPingPong() ? flowingRole.opposite() : role;
        // A stalled loop that waits for a first arrival never reaches its inner loop.
        int rounds = mode == LoopPlan.Mode.AFTER_FIRST_ARRIVAL ? 2 * ROUNDS : ROUNDS;
        try (Arena arena = Arena.ofConfined()) {
            WarmUp flowing = new WarmUp(arena, briefPlan(test, flowingRole, mode, credits), true);
            WarmUp stalled = new WarmUp(arena, briefPlan(test, stalledRole, mode, credits), false);
            stalled.profileDowncalls();
            Deadline enough = Deadline.after(TUNED_JVM ? Duration.ZERO : BACKGROUND_COMPILER_TIME);
            for (int round = 0; round < rounds || !enough.hasPassed(); round++) {
                flowing.runLoop();
                stalled.runLoop();
            }
        }
    }

    /** The test's own loop, with few messages and no real pause between them. */
    private static LoopPlan briefPlan(TestSpec test, Role role, LoopPlan.Mode mode, boolean credits) {
        Pacing pacing = test.pacing();
        Duration gap = Duration.ofNanos(pacing.latencyGap().isZero() ? 0 : 1);
        return new LoopPlan(
                test.withPacing(new Pacing(pacing.rateLimit(), gap, pacing.sleepsWhenIdle())),
                role,
                new RunLength.Counted(MESSAGES),
                mode,
                credits,
                pacing.rateLimit().isPresent() ? 1e18 : 0,
                1);
    }

    /** The JIT inlines the JDK's downcall code well only if that code has a profile first. */
    private void profileDowncalls() {
        for (int call = 0; call < DOWNCALLS; call++) {
            sent.poll();
            if (waiter != null) {
                waiter.await();
            }
        }
    }

    private void runLoop() {
        new Worker(plan, this, Clock.SYSTEM, stop).loop().run();
    }

    @Override
    public int lanes() {
        return 1;
    }

    @Override
    public SendLane sendLane(int lane) {
        int moderation = plan.spec().workload().metric() == Metric.LATENCY ? 1 : 2;
        return new SendLane(
                0,
                sends,
                new Rotation(scratch, 1, 2),
                new Rotation(scratch, 1, 2),
                new SendRules(MESSAGES, MESSAGES - 1, 1, moderation));
    }

    @Override
    public ReceiveRules receiveRules() {
        return new ReceiveRules(
                MESSAGES,
                Receiver.DEEP_QUEUE,
                1,
                0,
                plan.spec().workload().operation().hasImmediate());
    }

    @Override
    public ReceiveLane receiveLane(int lane) {
        return new ReceiveLane(receives, new Rotation(scratch, 1, 2), receiveRules());
    }

    @Override
    public Verifier verifier(int lane) {
        return new Verifier(0, 1, Rotation.fixed(scratch), Rotation.fixed(scratch));
    }

    @Override
    public long creditAddress(int lane) {
        return scratch;
    }

    @Override
    public CreditWriter creditWriter(int lane) {
        return new CreditWriter(sends, scratch + Integer.BYTES, 1);
    }

    @Override
    public Completions sendCompletions() {
        return sent;
    }

    @Override
    public Completions receiveCompletions() {
        return received;
    }

    @Override
    public @Nullable CompletionWaiter waiter() {
        return waiter;
    }

    /** A flowing loop waits for the byte that it writes itself. */
    @Override
    public Marker marker() {
        return new Marker(scratch, flows ? scratch : scratch + Long.BYTES);
    }

    @Override
    public RoundTrips roundTrips() {
        return summarised == null ? RoundTrips.exact(MESSAGES) : summarised;
    }

    @Override
    public Rotation forwardedFrames() {
        return Rotation.fixed(scratch + 2L * Long.BYTES);
    }

    @Override
    public long spareWord() {
        return scratch;
    }
}
