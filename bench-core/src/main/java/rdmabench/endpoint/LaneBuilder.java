package rdmabench.endpoint;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rdmabench.loop.CreditWriter;
import rdmabench.loop.ReceiveLane;
import rdmabench.loop.ReceiveRules;
import rdmabench.loop.SendLane;
import rdmabench.loop.SendRules;
import rdmabench.loop.Verifier;
import rdmabench.memory.RegisteredBuffer;
import rdmabench.os.RawMemory;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.ReceiveList;
import rdmabench.verbs.Rotation;
import rdmabench.verbs.SendList;
import rdmabench.verbs.SendRequest;
import rdmabench.verbs.Span;
import rdmabench.verbs.Target;

/** Lays out the requests of one run's lanes. */
final class LaneBuilder {
    private final Endpoint endpoint;
    private final Arena arena;
    private final int sizeBytes;
    private final long quota;
    private final Workload workload;
    private final QueueSpec queues;
    private final Geometry geometry;

    LaneBuilder(Endpoint endpoint, Arena arena, int sizeBytes, long quota) {
        this.endpoint = endpoint;
        this.arena = arena;
        this.sizeBytes = sizeBytes;
        this.quota = quota;
        this.workload = endpoint.basis.spec().workload();
        this.queues = endpoint.basis.spec().queues();
        this.geometry = endpoint.basis.geometry();
    }

    SendLane sendLane(Lane lane, int index) {
        boolean fetches = workload.operation().fetches();
        long peerArea = lane.peer.memoryAddress();
        Rotation local = fetches
                ? geometry.destinations(lane.areas.local(), sizeBytes)
                : geometry.sources(lane.areas.local(), sizeBytes);
        if (endpoint.frames != null) {
            local = endpoint.frames.rotation();
        }
        Rotation remote = fetches ? geometry.sources(peerArea, sizeBytes) : geometry.destinations(peerArea, sizeBytes);
        // As in perftest, only a send latency test leaves messages unsignalled.
        int moderation =
                workload.metric() == Metric.LATENCY && !workload.operation().isSend() ? 1 : queues.cqModeration();
        SendList list = SendList.of(
                arena, lane.queuePair(), requests(lane, local, remote, moderation, SendLane.id(index, moderation)));
        // Each entry of a list keeps its slot.
        boolean rotates = queues.postList() == 1;
        SendLane built = new SendLane(
                index,
                list,
                rotates ? local.rewound() : Rotation.fixed(local.rewound().next()),
                rotates ? remote.rewound() : Rotation.fixed(peerArea),
                new SendRules(quota, queues.txDepth(), queues.postList(), moderation));
        if (workload.verified() && fetches) {
            built.verifyWith(verifier(lane, lane.areas.local(), lane.areas.exposed()));
        }
        if (endpoint.credits != null) {
            long address = Endpoint.creditAddress(endpoint.credits, lane);
            RawMemory.putInt(address, 0);
            built.obeyCredits(address, queues.rxDepth());
        } else if (endpoint.basis.reportsChecking()) {
            built.obeyCredits(lane.areas.exposed() + geometry.spareWordOffset(), queues.rxDepth());
        }
        return built;
    }

    private List<SendRequest> requests(Lane lane, Rotation local, Rotation remote, int moderation, long id) {
        Operation operation = workload.operation();
        boolean inline = !operation.fetches() && sizeBytes <= endpoint.inlineBytes();
        int key = endpoint.frames == null ? lane.areas.localKey() : endpoint.frames.localKey();
        List<SendRequest> requests = new ArrayList<>();
        for (int i = 1; i <= queues.postList(); i++) {
            Span span = new Span(local.next(), geometry.postedBytes(sizeBytes), key);
            boolean signalled = queues.postList() > 1 && i % moderation == 0;
            requests.add(new SendRequest(operation, span, lane.target(remote.next()), inline, signalled, id, 0));
        }
        if (workload.verified() && operation.isWrite()) {
            // An empty send tells the target that the write before it has landed.
            requests.add(SendRequest.of(Operation.SEND, Span.NONE, Target.CONNECTED));
        }
        return requests;
    }

    ReceiveRules receiveRules() {
        boolean anyLength = !workload.operation().isSend()
                || (endpoint.ethernet != null && endpoint.ethernet.reception().takesStrangers());
        int expectedBytes =
                anyLength ? ReceiveRules.ANY_LENGTH : geometry.receiveBytes(geometry.postedBytes(sizeBytes));
        return new ReceiveRules(
                quota,
                queues.receivesPerQp(),
                queues.receivePostList(),
                expectedBytes,
                workload.operation().hasImmediate());
    }

    ReceiveLane receiveLane(Lane lane, int index, @Nullable CreditWriter credits) {
        long area = lane.areas.exposed() + geometry.receiveOffset();
        FrameRing ring = endpoint.forwards() ? endpoint.frames : null;
        Rotation slots = ring == null ? geometry.destinations(area, sizeBytes) : ring.rotation();
        int key = ring == null ? lane.areas.localKey() : ring.localKey();
        int listLength = queues.receivePostList();
        List<Span> spans = new ArrayList<>();
        for (int i = 0; i < listLength; i++) {
            spans.add(new Span(listLength > 1 ? slots.next() : area, geometry.receiveBytes(sizeBytes), key));
        }
        ReceiveLane built = new ReceiveLane(
                ReceiveList.of(arena, lane.receiveQueue(), spans, index),
                listLength > 1 ? Rotation.fixed(area) : slots,
                receiveRules());
        if (workload.verified()) {
            built.verifyWith(verifier(lane, area, lane.areas.local()));
        }
        if (credits != null) {
            built.grantCredits(credits);
        }
        return built;
    }

    private Verifier verifier(Lane lane, long ring, long pattern) {
        return new Verifier(
                lane.index, sizeBytes, geometry.destinations(ring, sizeBytes), geometry.sources(pattern, sizeBytes));
    }

    CreditWriter creditWriter(Lane lane, int index) {
        RegisteredBuffer credits = endpoint.credits;
        long peerOffset = credits == null ? geometry.spareWordOffset() : 0;
        Span count = credits == null
                ? new Span(lane.areas.local() + peerOffset, Integer.BYTES, lane.areas.localKey())
                : new Span(
                        Endpoint.creditAddress(credits, lane) + Integer.BYTES,
                        Integer.BYTES,
                        credits.region().localKey());
        SendRequest write = new SendRequest(
                Operation.WRITE,
                count,
                lane.target(lane.peer.memoryAddress() + peerOffset),
                false,
                true,
                SendLane.id(index, 0),
                0);
        return new CreditWriter(
                SendList.of(arena, lane.queuePair(), List.of(write)), count.address(), queues.rxDepth());
    }
}
