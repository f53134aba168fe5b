package rdmabench.loop;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rdmabench.os.Clock;
import rdmabench.spec.Metric;
import rdmabench.spec.Workload;

/**
 * One thread's loop for one run, and what it records. The warm-up and the measured run both assemble their loops here.
 * Build it on the thread that runs it, so that its memory shares no cache line with another thread's.
 */
public final class Worker {
    private final List<SendLane> sendLanes = new ArrayList<>();
    private final List<ReceiveLane> receiveLanes = new ArrayList<>();
    private final List<CreditWriter> creditWriters = new ArrayList<>();
    private final @Nullable Marks marks;
    private final @Nullable ProgressLog progress;
    private final RoundTrips roundTrips;
    private final @Nullable Sender sender;
    private final @Nullable Receiver receiver;
    private final Loop loop;

    /** Posts the first receives. */
    public Worker(LoopPlan plan, Wiring wiring, Clock clock, Stop stop) {
        Workload workload = plan.spec().workload();
        boolean sends = workload.sends(plan.role());
        boolean receives = workload.receives(plan.role());
        for (int lane = 0; lane < wiring.lanes(); lane++) {
            if (sends) {
                addSendLane(plan, wiring, lane);
            }
            if (receives) {
                addReceiveLane(plan, wiring, lane);
            }
        }
        marks = plan.marks(wiring.lanes());
        progress = plan.progressLog(wiring.lanes());
        roundTrips = wiring.roundTrips();
        sender = sends || plan.credits()
                ? new Sender(sendLanes, creditWriters, wiring.sendCompletions(), plan.pacer(), marks, progress, clock)
                : null;
        receiver =
                receives ? new Receiver(receiveLanes, wiring.receiveCompletions(), wiring.receiveRules(), clock) : null;
        if (receiver != null) {
            receiver.prime();
        }
        loop = workload.metric() == Metric.BANDWIDTH
                ? bandwidthLoop(plan, wiring, clock, stop)
                : new LatencyLoop(
                        requireNonNull(sender),
                        receiver,
                        workload.watchesMemory() ? wiring.marker() : null,
                        wiring.waiter(),
                        roundTrips,
                        plan.schedule(),
                        stop);
    }

    private void addSendLane(LoopPlan plan, Wiring wiring, int index) {
        Workload workload = plan.spec().workload();
        SendLane lane = wiring.sendLane(index);
        if (workload.verified() && workload.operation().fetches()) {
            lane.verifyWith(wiring.verifier(index));
        }
        if (plan.credits()) {
            lane.obeyCredits(wiring.creditAddress(index), plan.spec().queues().rxDepth());
        }
        sendLanes.add(lane);
    }

    private void addReceiveLane(LoopPlan plan, Wiring wiring, int index) {
        ReceiveLane lane = wiring.receiveLane(index);
        if (plan.spec().workload().verified()) {
            lane.verifyWith(wiring.verifier(index));
        }
        if (plan.credits()) {
            creditWriters.add(wiring.creditWriter(index));
            lane.grantCredits(creditWriters.getLast());
        }
        receiveLanes.add(lane);
    }

    private Loop bandwidthLoop(LoopPlan plan, Wiring wiring, Clock clock, Stop stop) {
        if (plan.mode() == LoopPlan.Mode.FORWARD) {
            return new ForwardLoop(
                    requireNonNull(sender),
                    sendLanes.getFirst(),
                    requireNonNull(receiver),
                    wiring.forwardedFrames(),
                    wiring.spareWord(),
                    plan.spec().queues().txDepth(),
                    stop);
        }
        Loop streaming = new BandwidthLoop(
                sender, receiver, wiring.waiter(), plan.spec().pacing().idleSleepNanos(), clock, stop);
        return plan.mode() == LoopPlan.Mode.AT_ONCE
                ? streaming
                : new AnsweringLoop(requireNonNull(receiver), streaming, stop);
    }

    public Loop loop() {
        return loop;
    }

    /** Null if this worker has no traffic that way. */
    public @Nullable Tally tally(Direction direction) {
        if (direction == Direction.SENT) {
            return sender == null || sendLanes.isEmpty() ? null : sender.tally();
        }
        return receiver == null ? null : receiver.tally();
    }

    public long messages(Direction direction, int lane) {
        return direction == Direction.SENT
                ? sendLanes.get(lane).completed()
                : receiveLanes.get(lane).received();
    }

    public @Nullable Marks marks() {
        return marks;
    }

    public @Nullable ProgressLog progress() {
        return progress;
    }

    public RoundTrips roundTrips() {
        return roundTrips;
    }
}
