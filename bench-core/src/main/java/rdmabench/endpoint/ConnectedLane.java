package rdmabench.endpoint;

import java.util.function.LongFunction;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.Target;

/**
 * A lane with its QP and its peer.
 *
 * @param peerMemory the start of the peer's memory that this lane reaches
 * @param targetAt where a request goes, given an address in the peer's memory
 */
record ConnectedLane(Lane lane, QueuePair queuePair, long peerMemory, LongFunction<Target> targetAt) {
    static ConnectedLane toMemory(Lane lane, QueuePair queuePair, QpAddress peer) {
        return new ConnectedLane(
                lane,
                queuePair,
                peer.memoryAddress(),
                address -> new Target.Memory(address, peer.remoteKey(), peer.xrcQueue()));
    }

    /** For transports that only send. */
    static ConnectedLane toQueue(Lane lane, QueuePair queuePair, Target target) {
        return new ConnectedLane(lane, queuePair, 0, _ -> target);
    }
}
