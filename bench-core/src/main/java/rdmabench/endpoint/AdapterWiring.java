package rdmabench.endpoint;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rdmabench.loop.CreditWriter;
import rdmabench.loop.LoopPlan;
import rdmabench.loop.Marker;
import rdmabench.loop.ReceiveLane;
import rdmabench.loop.ReceiveRules;
import rdmabench.loop.RoundTrips;
import rdmabench.loop.SendLane;
import rdmabench.loop.SendRules;
import rdmabench.loop.Verifier;
import rdmabench.loop.Wiring;
import rdmabench.memory.RegisteredBuffer;
import rdmabench.os.RawMemory;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.CompletionWaiter;
import rdmabench.verbs.Completions;
import rdmabench.verbs.ReceiveList;
import rdmabench.verbs.ReceiveQueue;
import rdmabench.verbs.Rotation;
import rdmabench.verbs.SendList;
import rdmabench.verbs.SendRequest;
import rdmabench.verbs.Span;
import rdmabench.verbs.Target;

/** Lays out the requests that one thread posts to the adapter in one run. */
final class AdapterWiring implements Wiring {
    private final Endpoint endpoint;
    private final QueueGroup group;
    private final List<ConnectedLane> lanes;
    private final RawLink.@Nullable Traffic raw;
    private final @Nullable FrameRing frames;
    private final Arena arena;
    private final int sizeBytes;
    private final long quota;
    private final Workload workload;
    private final QueueSpec queues;
    private final BufferLayout layout;

    AdapterWiring(ConnectedEndpoint connected, QueueGroup group, Arena arena, int sizeBytes, long quota) {
        this.endpoint = connected.endpoint;
        this.group = group;
        this.lanes = connected.lanesOf(group);
        this.raw = connected.raw;
        this.frames = raw == null ? null : raw.frames();
        this.arena = arena;
        this.sizeBytes = sizeBytes;
        this.quota = quota;
        this.workload = endpoint.context.spec().workload();
        this.queues = endpoint.context.spec().queues();
        this.layout = endpoint.context.layout();
    }

    private Areas areas(int lane) {
        return lanes.get(lane).lane().areas();
    }

    @Override
    public int lanes() {
        return lanes.size();
    }

    @Override
    public SendLane sendLane(int lane) {
        boolean fetches = workload.operation().fetches();
        long ownArea = areas(lane).local();
        long peerArea = lanes.get(lane).peerMemory();
        Rotation local = fetches ? layout.destinations(ownArea, sizeBytes) : layout.sources(ownArea, sizeBytes);
        if (frames != null) {
            local = frames.rotation();
        }
        Rotation remote = fetches ? layout.sources(peerArea, sizeBytes) : layout.destinations(peerArea, sizeBytes);
        // As in perftest, only a send latency test leaves messages unsignalled.
        int moderation =
                workload.metric() == Metric.LATENCY && !workload.operation().isSend() ? 1 : queues.cqModeration();
        SendList list = SendList.of(arena, lanes.get(lane).queuePair(), requests(lane, local, remote, moderation));
        // Each entry of a list keeps its slot.
        boolean rotates = queues.postList() == 1;
        return new SendLane(
                lane,
                list,
                rotates ? local.rewound() : Rotation.fixed(local.rewound().next()),
                rotates ? remote.rewound() : Rotation.fixed(peerArea),
                new SendRules(quota, queues.txDepth(), queues.postList(), moderation));
    }

    private List<SendRequest> requests(int lane, Rotation local, Rotation remote, int moderation) {
        Operation operation = workload.operation();
        boolean inline = !operation.fetches() && sizeBytes <= endpoint.inlineBytes();
        int key = frames == null ? areas(lane).localKey() : frames.localKey();
        List<SendRequest> requests = new ArrayList<>();
        for (int i = 1; i <= queues.postList(); i++) {
            Span span = new Span(local.next(), layout.postedBytes(sizeBytes), key);
            Target target = lanes.get(lane).targetAt().apply(remote.next());
            boolean signalled = queues.postList() > 1 && i % moderation == 0;
            requests.add(new SendRequest(operation, span, target, inline, signalled, SendLane.id(lane, moderation), 0));
        }
        if (workload.verified() && operation.isWrite()) {
            // An empty send tells the target that the write before it has landed.
            requests.add(SendRequest.of(Operation.SEND, Span.NONE, Target.CONNECTED));
        }
        return requests;
    }

    @Override
    public ReceiveRules receiveRules() {
        boolean anyLength = !workload.operation().isSend() || (raw != null && raw.anyLength());
        int expectedBytes = anyLength ? ReceiveRules.ANY_LENGTH : layout.receiveBytes(layout.postedBytes(sizeBytes));
        return new ReceiveRules(
                quota,
                queues.receivesPerQp(),
                queues.receivePostList(),
                expectedBytes,
                workload.operation().hasImmediate());
    }

    @Override
    public ReceiveLane receiveLane(int lane) {
        long area = areas(lane).exposed() + layout.receiveOffset();
        FrameRing ring = raw != null && raw.mode() == LoopPlan.Mode.FORWARD ? frames : null;
        Rotation slots = ring == null ? layout.destinations(area, sizeBytes) : ring.rotation();
        int key = ring == null ? areas(lane).localKey() : ring.localKey();
        int listLength = queues.receivePostList();
        List<Span> spans = new ArrayList<>();
        for (int i = 0; i < listLength; i++) {
            spans.add(new Span(listLength > 1 ? slots.next() : area, layout.receiveBytes(sizeBytes), key));
        }
        ReceiveQueue queue = lanes.get(lane).lane().receiveQueue(lanes.get(lane).queuePair());
        return new ReceiveLane(
                ReceiveList.of(arena, queue, spans, lane),
                listLength > 1 ? Rotation.fixed(area) : slots,
                receiveRules());
    }

    @Override
    public Verifier verifier(int lane) {
        Areas areas = areas(lane);
        boolean fetches = workload.operation().fetches();
        return new Verifier(
                group.firstLane + lane,
                sizeBytes,
                layout.destinations(fetches ? areas.local() : areas.exposed(), sizeBytes),
                layout.sources(fetches ? areas.exposed() : areas.local(), sizeBytes));
    }

    /** Clears the count that an earlier run left. */
    @Override
    public long creditAddress(int lane) {
        if (endpoint.credits == null) {
            return areas(lane).exposed() + layout.spareWordOffset();
        }
        long address = Endpoint.creditAddress(endpoint.credits, lanes.get(lane).lane());
        RawMemory.putInt(address, 0);
        return address;
    }

    @Override
    public CreditWriter creditWriter(int lane) {
        ConnectedLane connected = lanes.get(lane);
        RegisteredBuffer credits = endpoint.credits;
        long peerOffset = credits == null ? layout.spareWordOffset() : 0;
        Span count = credits == null
                ? new Span(
                        areas(lane).local() + peerOffset,
                        Integer.BYTES,
                        areas(lane).localKey())
                : new Span(
                        Endpoint.creditAddress(credits, connected.lane()) + Integer.BYTES,
                        Integer.BYTES,
                        credits.region().localKey());
        Target target = connected.targetAt().apply(connected.peerMemory() + peerOffset);
        SendRequest write = new SendRequest(Operation.WRITE, count, target, false, true, SendLane.id(lane, 0), 0);
        return new CreditWriter(
                SendList.of(arena, connected.queuePair(), List.of(write)), count.address(), queues.rxDepth());
    }

    @Override
    public Completions sendCompletions() {
        return Completions.of(arena, group.sendCompletions, queues.pollBatch());
    }

    @Override
    public Completions receiveCompletions() {
        return Completions.of(arena, group.receiveCompletions, queues.pollBatch());
    }

    @Override
    public @Nullable CompletionWaiter waiter() {
        return group.events == null
                ? null
                : CompletionWaiter.of(arena, group.events, List.of(group.sendCompletions, group.receiveCompletions));
    }

    @Override
    public Marker marker() {
        return new Marker(areas(0).local() + sizeBytes - 1, areas(0).exposed() + sizeBytes - 1);
    }

    @Override
    public RoundTrips roundTrips() {
        if (endpoint.context.spec().summarisesLatency()) {
            return RoundTrips.summarised();
        }
        return RoundTrips.exact(workload.metric() == Metric.LATENCY ? (int) quota : 0);
    }

    @Override
    public Rotation forwardedFrames() {
        return requireNonNull(frames).rotation();
    }

    @Override
    public long spareWord() {
        return arena.allocate(Integer.BYTES).address();
    }
}
