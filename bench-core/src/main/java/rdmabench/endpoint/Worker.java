package rdmabench.endpoint;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import rdmabench.loop.AnsweringLoop;
import rdmabench.loop.BandwidthLoop;
import rdmabench.loop.CreditWriter;
import rdmabench.loop.ForwardLoop;
import rdmabench.loop.LatencyLoop;
import rdmabench.loop.Loop;
import rdmabench.loop.Marker;
import rdmabench.loop.Marks;
import rdmabench.loop.Pacer;
import rdmabench.loop.ProgressLog;
import rdmabench.loop.ReceiveLane;
import rdmabench.loop.Receiver;
import rdmabench.loop.RoundTrips;
import rdmabench.loop.SendLane;
import rdmabench.loop.Sender;
import rdmabench.loop.Stop;
import rdmabench.loop.Tally;
import rdmabench.os.Clock;
import rdmabench.os.Pages;
import rdmabench.os.ThreadTimes;
import rdmabench.spec.Metric;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.RateLimit;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.CompletionWaiter;
import rdmabench.verbs.Completions;

/** One thread's loop for one run, built on that thread so that its memory shares no cache line with another's. */
final class Worker {
    final Loop loop;
    final @Nullable Sender sender;
    final @Nullable Receiver receiver;
    final @Nullable Marks marks;
    final @Nullable ProgressLog progress;
    final RoundTrips roundTrips;
    final Supplier<ThreadTimes> threadTimes = ThreadTimes.ofCallingThread();

    private final Endpoint endpoint;
    private final TestSpec spec;
    private final QueueGroup group;
    private final LaneBuilder builder;
    private final List<CreditWriter> creditWriters = new ArrayList<>();
    private final List<SendLane> sendLanes = new ArrayList<>();
    private final List<ReceiveLane> receiveLanes = new ArrayList<>();

    /** Posts the first receives. */
    Worker(Endpoint endpoint, QueueGroup group, int sizeBytes, RunLength length, Stop stop, Arena arena) {
        this.endpoint = endpoint;
        this.spec = endpoint.basis.spec();
        this.group = group;
        Workload workload = spec.workload();
        Role role = endpoint.basis.role();
        builder = new LaneBuilder(endpoint, arena, sizeBytes, length.messagesPerQp());
        boolean countsSends =
                workload.metric() == Metric.BANDWIDTH && workload.sends(role) && length instanceof RunLength.Counted;
        long messages = length.messagesPerQp() * group.lanes.size();
        marks = countsSends && spec.recording().peak() ? new Marks(messages) : null;
        progress = countsSends && spec.recording().steadyState() ? progressLog(messages) : null;
        addCreditWriters();
        sender = workload.sends(role) || endpoint.credits != null
                ? sender(arena, sizeBytes, workload.sends(role))
                : null;
        receiver = workload.receives(role) ? receiver(arena) : null;
        CompletionWaiter waiter = group.events == null
                ? null
                : CompletionWaiter.of(arena, group.events, List.of(group.sendCompletions, group.receiveCompletions));
        if (workload.metric() == Metric.BANDWIDTH) {
            roundTrips = RoundTrips.exact(0);
            loop = bandwidthLoop(arena, waiter, stop);
        } else {
            Areas areas = group.lanes.getFirst().areas;
            Marker marker = workload.watchesMemory()
                    ? new Marker(areas.local() + sizeBytes - 1, areas.exposed() + sizeBytes - 1)
                    : null;
            roundTrips =
                    spec.summarisesLatency() ? RoundTrips.summarised() : RoundTrips.exact((int) length.messagesPerQp());
            loop = new LatencyLoop(
                    requireNonNull(sender), receiver, marker, waiter, roundTrips, schedule(spec, role, length), stop);
        }
    }

    private void addCreditWriters() {
        if (endpoint.basis.postsCredits() && spec.workload().receives(endpoint.basis.role())) {
            for (Lane lane : group.lanes) {
                creditWriters.add(builder.creditWriter(lane, creditWriters.size()));
            }
        }
    }

    private ProgressLog progressLog(long messages) {
        QueueSpec queues = spec.queues();
        long lanes = group.lanes.size();
        int batch = Math.max(queues.cqModeration(), queues.postList());
        int depth = queues.txDepth() - queues.txDepth() % batch;
        if (!spec.workload().operation().fetches()) {
            return ProgressLog.ofStream(messages, lanes * depth, lanes * batch);
        }
        return ProgressLog.ofBursts(
                messages, lanes * (batch == 1 ? Math.clamp(endpoint.outstandingReads(), 1, depth) : depth));
    }

    private Loop bandwidthLoop(Arena arena, @Nullable CompletionWaiter waiter, Stop stop) {
        Loop streaming =
                new BandwidthLoop(sender, receiver, waiter, spec.pacing().idleSleepNanos(), Clock.SYSTEM, stop);
        if (endpoint.frames == null || sender == null || receiver == null) {
            return streaming;
        }
        if (endpoint.forwards()) {
            return new ForwardLoop(
                    sender,
                    sendLanes.getFirst(),
                    receiver,
                    endpoint.frames.rotation(),
                    arena.allocate(Integer.BYTES).address(),
                    spec.queues().txDepth(),
                    stop);
        }
        return endpoint.basis.role() == Role.RESPONDER ? new AnsweringLoop(receiver, streaming, stop) : streaming;
    }

    private Sender sender(Arena arena, int sizeBytes, boolean hasTraffic) {
        for (Lane lane : hasTraffic ? group.lanes : List.<Lane>of()) {
            sendLanes.add(builder.sendLane(lane, sendLanes.size()));
        }
        RateLimit limit =
                endpoint.adapterLimitsRate ? null : spec.pacing().rateLimit().orElse(null);
        double share = (double) group.lanes.size() / endpoint.lanes.size();
        Pacer pacer = limit == null
                ? null
                : new Pacer(
                        limit.messagesPerSecond(sizeBytes) * share,
                        Pages.roundUp(limit.burstMessages(), spec.queues().postList()));
        return new Sender(
                sendLanes,
                creditWriters,
                Completions.of(arena, group.sendCompletions, spec.queues().pollBatch()),
                pacer,
                marks,
                progress);
    }

    private Receiver receiver(Arena arena) {
        for (Lane lane : group.lanes) {
            int index = receiveLanes.size();
            receiveLanes.add(
                    builder.receiveLane(lane, index, creditWriters.isEmpty() ? null : creditWriters.get(index)));
        }
        Receiver built = new Receiver(
                receiveLanes,
                Completions.of(arena, group.receiveCompletions, spec.queues().pollBatch()),
                builder.receiveRules());
        built.prime();
        return built;
    }

    /** In perftest the client opens a ping-pong of sends, and the server one of writes. */
    private static LatencyLoop.Schedule schedule(TestSpec spec, Role role, RunLength length) {
        Workload workload = spec.workload();
        LatencyLoop.Part part = LatencyLoop.Part.ALONE;
        if (workload.isPingPong()) {
            part = workload.operation().isSend() == (role == Role.INITIATOR)
                    ? LatencyLoop.Part.OPENS
                    : LatencyLoop.Part.ANSWERS;
        }
        long gapNanos = spec.pacing().latencyGap().toNanos();
        if (length instanceof RunLength.Timed timed) {
            return new LatencyLoop.Schedule(
                    part,
                    Long.MAX_VALUE,
                    gapNanos,
                    timed.margin().toNanos(),
                    timed.total().minus(timed.margin()).toNanos());
        }
        return new LatencyLoop.Schedule(part, length.messagesPerQp(), gapNanos, 0, Long.MAX_VALUE);
    }

    /** Null where this worker has no traffic that way. */
    @Nullable
    Tally tally(Direction direction) {
        if (direction == Direction.SENT) {
            return sender == null || sendLanes.isEmpty() ? null : sender.tally();
        }
        return receiver == null ? null : receiver.tally();
    }

    long messagesOnPort(Direction direction, int port) {
        long messages = 0;
        for (int i = 0; i < group.lanes.size(); i++) {
            if (group.lanes.get(i).port.number() == port) {
                messages += direction == Direction.SENT
                        ? sendLanes.get(i).completed()
                        : receiveLanes.get(i).received();
            }
        }
        return messages;
    }
}
