package rdmabench.endpoint;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rdmabench.ethernet.EthernetSpec;
import rdmabench.ethernet.Frames;
import rdmabench.ethernet.Steering;
import rdmabench.loop.LoopPlan;
import rdmabench.memory.RegisteredBuffer;
import rdmabench.os.NativeCallException;
import rdmabench.os.Pages;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.Role;
import rdmabench.spec.TestSpec;
import rdmabench.verbs.Device;
import rdmabench.verbs.FlowRule;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.RawPacketQueue;
import rdmabench.verbs.Target;

/** Connects an endpoint for a raw Ethernet test. Nothing is exchanged with the peer. */
public final class RawLink {
    /** Raw packets. A frame's size includes the check sequence, which the adapter adds. */
    static final class Family implements TransportFamily {
        @Override
        public int trailerBytes() {
            return EthernetSpec.CHECK_SEQUENCE_BYTES;
        }
    }

    /**
     * What a raw Ethernet run needs beyond its QPs.
     *
     * @param frames null at an end that only receives
     * @param anyLength whether frames of other senders may arrive
     */
    record Traffic(@Nullable FrameRing frames, LoopPlan.Mode mode, boolean anyLength) {}

    private final Endpoint endpoint;
    private final EthernetSpec ethernet;
    private final TestSpec spec;
    private final boolean sends;

    private RawLink(Endpoint endpoint, EthernetSpec ethernet) {
        this.endpoint = endpoint;
        this.ethernet = ethernet;
        this.spec = endpoint.context.spec();
        this.sends = spec.workload().sends(ethernet.role());
    }

    /** Makes the QPs, their flow rules and their frames. */
    public static ConnectedEndpoint open(Endpoint endpoint, EthernetSpec ethernet) {
        RawLink link = new RawLink(endpoint, ethernet);
        Traffic traffic = new Traffic(
                link.sends ? link.layOutFrames() : null,
                link.mode(),
                ethernet.reception().takesOtherTraffic());
        List<ConnectedLane> lanes = new ArrayList<>();
        for (Lane lane : endpoint.lanes) {
            lanes.add(ConnectedLane.toQueue(lane, link.start(lane), Target.CONNECTED));
        }
        return endpoint.complete(lanes, link.adapterLimitsRate(), traffic);
    }

    private LoopPlan.Mode mode() {
        if (!spec.workload().bidirectional()) {
            return LoopPlan.Mode.AT_ONCE;
        }
        if (ethernet.forwards()) {
            return LoopPlan.Mode.FORWARD;
        }
        return endpoint.context.role() == Role.RESPONDER ? LoopPlan.Mode.AFTER_FIRST_ARRIVAL : LoopPlan.Mode.AT_ONCE;
    }

    private boolean adapterLimitsRate() {
        return sends && spec.pacing().demandsHardwareLimiter();
    }

    private FrameRing layOutFrames() {
        int sizeBytes = spec.workload().sizeBytes();
        int slotBytes = (int) Pages.roundUp(sizeBytes, Pages.CACHE_LINE_BYTES);
        QueueSpec queues = spec.queues();
        // A forwarder's ring holds its posted receives, its backlog and one more poll.
        int slots =
                ethernet.forwards() ? queues.rxDepth() + queues.txDepth() + queues.pollBatch() : ethernet.cycleFrames();
        RegisteredBuffer ring = endpoint.own(RegisteredBuffer.allocate(
                endpoint.context.domain(),
                spec.memory().location(),
                (long) slots * slotBytes,
                Buffers.access(endpoint.context)));
        Frames frames = new Frames(ethernet, sizeBytes);
        for (int slot = 0; slot < slots && !ethernet.forwards(); slot++) {
            byte[] frame = frames.frame(slot);
            ring.buffer().fill((long) slot * slotBytes, frame.length, frame);
        }
        return new FrameRing(ring, slotBytes, slots);
    }

    private QueuePair start(Lane lane) {
        Device device = endpoint.context.adapter().device();
        QueuePair queuePair;
        try {
            queuePair = endpoint.own(
                    endpoint.createQueuePair(lane.group().config(null), lane.group().domain::createQueuePair));
        } catch (NativeCallException e) {
            throw RawPacketQueue.refusal(device, e);
        }
        RawPacketQueue queue = new RawPacketQueue(device, queuePair, lane.port().number());
        queue.start(ethernet.serviceLevel(), sends);
        if (spec.workload().receives(ethernet.role())) {
            for (FlowRule rule : Steering.rules(ethernet)) {
                endpoint.own(queue.steer(rule));
            }
            Steering.group(ethernet).ifPresent(group -> endpoint.own(queuePair.attach(group, 0)));
        }
        if (adapterLimitsRate()) {
            int sizeBytes = spec.workload().sizeBytes();
            double bitsPerSecond =
                    spec.pacing().rateLimit().orElseThrow().messagesPerSecond(sizeBytes) * sizeBytes * Byte.SIZE;
            queue.pace(Math.round(bitsPerSecond / 1000 / endpoint.lanes.size()), ethernet.typicalFrameBytes());
        }
        return queuePair;
    }
}
