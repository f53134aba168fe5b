package rdmabench.loop;

import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rdmabench.os.Clock;
import rdmabench.os.Deadline;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.Role;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Transport;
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
 * Has the JIT compile a test's loop before its first message. It runs the very same code on requests and completions
 * that never reach a device, because a C peer accepts no extra traffic.
 */
public final class WarmUp {
    /**
     * Set by {@code config/jvm.options}, under which a loop is compiled while its caller waits, after a known number of
     * calls. Otherwise the compiler works in the background, and only time helps.
     */
    private static final boolean COMPILES_AT_ONCE = Boolean.getBoolean("rdmabench.tunedJvm");

    private static final Duration BACKGROUND_COMPILER_TIME = Duration.ofMillis(400);
    private static final int ROUNDS = 32;
    private static final int DOWNCALLS = 100;
    private static final int MESSAGES = 4;

    /** Half of the young generation that {@code config/jvm.options} sets. */
    private static final long TIDY_HEAP_BYTES = 32 << 20;

    private final TestSpec spec;
    private final Role role;
    private final boolean credits;
    private final Stop stopped = new Stop();
    private final long scratch;
    private final SendList sends;
    private final ReceiveList receives;
    private final Completions empty;
    private final Completions oneSent;
    private final Completions oneReceived;
    private final @Nullable CompletionWaiter waiter;
    private final RoundTrips summarised;

    private WarmUp(Arena arena, TestSpec spec, Role role, boolean credits) {
        this.spec = spec;
        this.role = role;
        this.credits = credits;
        scratch = arena.allocate(4L * Long.BYTES, Long.BYTES).address();
        sends = SendList.offWire(arena, List.of(SendRequest.of(Operation.WRITE, Span.NONE, Target.CONNECTED)));
        receives = ReceiveList.offWire(arena);
        empty = Completions.offWire(arena, 0, 0);
        oneSent = Completions.offWire(arena, 1, SendLane.id(0, 1));
        oneReceived = Completions.offWire(arena, 1, 0);
        waiter = spec.queues().eventVector().isPresent() ? CompletionWaiter.offWire(arena) : null;
        summarised = spec.summarisesLatency() ? RoundTrips.summarised() : RoundTrips.exact(0);
        stopped.request();
    }

    /** Cheap once the loop is compiled, so call it before every run: loading a class can discard compiled code. */
    public static void run(TestSpec spec, Role role, boolean credits) {
        if (spec.workload().isPassive(role)) {
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            WarmUp warmUp = new WarmUp(arena, spec, role, credits);
            warmUp.profileDowncalls();
            Deadline enough = Deadline.after(COMPILES_AT_ONCE ? Duration.ZERO : BACKGROUND_COMPILER_TIME);
            for (int round = 0; round < ROUNDS || !enough.hasPassed(); round++) {
                warmUp.flowing().run();
                warmUp.stalled().run();
                if (spec.workload().transport() == Transport.RAW_PACKET
                        && spec.workload().bidirectional()) {
                    warmUp.answerFrames();
                }
            }
        }
    }

    /** Collects garbage now if there is much, so that what other threads allocate during a run cannot fill the heap. */
    public static void makeRoom() {
        Runtime runtime = Runtime.getRuntime();
        if (COMPILES_AT_ONCE && runtime.totalMemory() - runtime.freeMemory() > TIDY_HEAP_BYTES) {
            System.gc();
        }
    }

    /** The loops inline the JDK's downcall code well only if that has its profile first. */
    private void profileDowncalls() {
        for (int call = 0; call < DOWNCALLS; call++) {
            empty.poll();
            if (waiter != null) {
                waiter.await();
            }
        }
    }

    /** A run in which every poll succeeds. */
    private Loop flowing() {
        return loop(oneSent, oneReceived, scratch, new Stop(), LatencyLoop.Part.OPENS);
    }

    /** A run that finds nothing, and is told to stop. */
    private Loop stalled() {
        return loop(
                empty,
                empty,
                scratch + Long.BYTES,
                stopped,
                spec.workload().isPingPong() ? LatencyLoop.Part.ANSWERS : LatencyLoop.Part.ALONE);
    }

    private Loop loop(Completions sent, Completions received, long incomingMarker, Stop stop, LatencyLoop.Part part) {
        Workload workload = spec.workload();
        Receiver receiver = workload.receives(role) ? receiver(received) : null;
        if (workload.metric() == Metric.BANDWIDTH) {
            return new BandwidthLoop(
                    workload.sends(role) || credits ? sender(sent, lane(2)) : null,
                    receiver,
                    waiter,
                    -spec.pacing().idleSleepNanos(),
                    Clock.SYSTEM,
                    stop);
        }
        // The marker that this end writes is also the one that it waits for.
        Marker marker = workload.operation() == Operation.WRITE ? new Marker(scratch, incomingMarker) : null;
        LatencyLoop.Schedule schedule = new LatencyLoop.Schedule(
                workload.isPingPong() ? part : LatencyLoop.Part.ALONE,
                MESSAGES,
                Math.min(1, spec.pacing().latencyGap().toNanos()),
                0,
                Long.MAX_VALUE);
        return new LatencyLoop(
                sender(sent, lane(1)),
                receiver,
                marker,
                waiter,
                spec.summarisesLatency() ? summarised : RoundTrips.exact(MESSAGES),
                schedule,
                stop);
    }

    /** The loops of a raw Ethernet server that sends too. */
    private void answerFrames() {
        for (Completions found : List.of(oneReceived, empty)) {
            SendLane lane = lane(1);
            new ForwardLoop(
                            sender(oneSent, lane),
                            lane,
                            receiver(found),
                            Rotation.fixed(scratch + 2L * Long.BYTES),
                            scratch,
                            MESSAGES,
                            stopped)
                    .run();
            new AnsweringLoop(receiver(found), stalled(), stopped).run();
        }
    }

    private SendLane lane(int moderation) {
        return new SendLane(
                0,
                sends,
                new Rotation(scratch, 1, 2),
                new Rotation(scratch, 1, 2),
                new SendRules(MESSAGES, MESSAGES - 1, 1, moderation));
    }

    private Sender sender(Completions completions, SendLane lane) {
        if (spec.workload().verified()) {
            lane.verifyWith(verifier());
        }
        if (credits) {
            lane.obeyCredits(scratch, Integer.MAX_VALUE);
        }
        return new Sender(
                List.of(lane),
                List.of(),
                completions,
                spec.pacing().rateLimit().isPresent() ? new Pacer(Double.MAX_VALUE, 1) : null,
                spec.recording().peak() ? new Marks(MESSAGES) : null,
                spec.recording().steadyState() ? ProgressLog.ofBursts(MESSAGES, 1) : null);
    }

    private Receiver receiver(Completions completions) {
        ReceiveRules rules = new ReceiveRules(
                MESSAGES, Receiver.DEEP_QUEUE, 1, 0, spec.workload().operation().hasImmediate());
        ReceiveLane lane = new ReceiveLane(receives, new Rotation(scratch, 1, 2), rules);
        if (spec.workload().verified()) {
            lane.verifyWith(verifier());
        }
        if (credits) {
            lane.grantCredits(new CreditWriter(sends, scratch + Integer.BYTES, 1));
        }
        Receiver receiver = new Receiver(List.of(lane), completions, rules);
        receiver.prime();
        return receiver;
    }

    private Verifier verifier() {
        return new Verifier(0, 1, Rotation.fixed(scratch), Rotation.fixed(scratch));
    }
}
