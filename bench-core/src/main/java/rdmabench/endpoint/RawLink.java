package rdmabench.endpoint;

import java.util.ArrayList;
import java.util.List;
import rdmabench.ethernet.EthernetSpec;
import rdmabench.ethernet.Frames;
import rdmabench.ethernet.Steering;
import rdmabench.memory.RegisteredBuffer;
import rdmabench.os.NativeCallException;
import rdmabench.os.Pages;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.TestSpec;
import rdmabench.verbs.Device;
import rdmabench.verbs.FlowRule;
import rdmabench.verbs.RawPacketQueue;

/** Puts an endpoint on the wire for a raw Ethernet test. Nothing is exchanged with the peer. */
public final class RawLink {
    private final Endpoint endpoint;
    private final EthernetSpec ethernet;
    private final TestSpec spec;
    private final boolean sends;

    private RawLink(Endpoint endpoint, EthernetSpec ethernet) {
        this.endpoint = endpoint;
        this.ethernet = ethernet;
        this.spec = endpoint.basis.spec();
        this.sends = spec.workload().sends(ethernet.role());
    }

    /** Makes the queue pairs, their flow rules and their frames. Returns the queue pairs' records. */
    public static List<QpAddress> open(Endpoint endpoint, EthernetSpec ethernet) {
        RawLink link = new RawLink(endpoint, ethernet);
        endpoint.ethernet = ethernet;
        if (link.sends) {
            endpoint.frames = link.layOutFrames();
        }
        List<QpAddress> addresses = new ArrayList<>();
        for (Lane lane : endpoint.lanes) {
            link.start(lane);
            addresses.add(endpoint.addressOf(lane, lane.queuePair()));
        }
        return addresses;
    }

    private FrameRing layOutFrames() {
        int sizeBytes = spec.workload().sizeBytes();
        int slotBytes = (int) Pages.roundUp(sizeBytes, Pages.CACHE_LINE_BYTES);
        QueueSpec queues = spec.queues();
        // A forwarder's ring holds its posted receives, its backlog and one more poll.
        int slots =
                ethernet.forwards() ? queues.rxDepth() + queues.txDepth() + queues.pollBatch() : ethernet.cycleFrames();
        RegisteredBuffer ring = endpoint.owned.push(RegisteredBuffer.allocate(
                endpoint.basis.domain(),
                spec.memory().location(),
                (long) slots * slotBytes,
                Buffers.access(endpoint.basis)));
        Frames frames = new Frames(ethernet, sizeBytes);
        for (int slot = 0; slot < slots && !ethernet.forwards(); slot++) {
            byte[] frame = frames.frame(slot);
            ring.buffer().fill((long) slot * slotBytes, frame.length, frame);
        }
        return new FrameRing(ring, slotBytes, slots);
    }

    private void start(Lane lane) {
        Device device = endpoint.basis.adapter().device();
        try {
            lane.queuePairs.add(endpoint.owned.push(
                    endpoint.createQueuePair(lane.group.config(false), lane.group.domain::createQueuePair)));
        } catch (NativeCallException e) {
            throw RawPacketQueue.refusal(device, e);
        }
        RawPacketQueue queue = new RawPacketQueue(device, lane.queuePair(), lane.port.number());
        queue.start(ethernet.serviceLevel(), sends);
        if (spec.workload().receives(ethernet.role())) {
            for (FlowRule rule : Steering.rules(ethernet)) {
                endpoint.owned.push(queue.steer(rule));
            }
            Steering.group(ethernet)
                    .ifPresent(group -> endpoint.owned.push(lane.queuePair().attach(group, 0)));
        }
        if (sends && spec.pacing().demandsHardwareLimiter()) {
            int sizeBytes = spec.workload().sizeBytes();
            double bitsPerSecond =
                    spec.pacing().rateLimit().orElseThrow().messagesPerSecond(sizeBytes) * sizeBytes * Byte.SIZE;
            queue.pace(Math.round(bitsPerSecond / 1000 / endpoint.lanes.size()), ethernet.typicalFrameBytes());
            endpoint.adapterLimitsRate = true;
        }
    }
}
