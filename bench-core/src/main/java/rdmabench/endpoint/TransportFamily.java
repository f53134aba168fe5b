package rdmabench.endpoint;

import java.util.List;
import rdmabench.os.CloseStack;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.Transport;
import rdmabench.spec.Workload;
import rdmabench.verbs.CompletionQueue;
import rdmabench.verbs.ProtectionDomain;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.QueuePairConfig;
import rdmabench.verbs.Route;

/**
 * The steps of building and connecting an endpoint that differ between transports. The defaults suit RC and UC.
 *
 * <p>A new transport implements this, and adds itself to {@link #of}, {@link Transport}, the QP types and states in {@code verbs}, and
 * perftest's connection codes.
 */
interface TransportFamily {
    TransportFamily CONNECTED = new TransportFamily() {};

    static TransportFamily of(Transport transport) {
        return switch (transport) {
            case RC, UC -> CONNECTED;
            case UD -> new DatagramFamily();
            case XRC -> new XrcFamily();
            case RAW_PACKET -> new RawLink.Family();
        };
    }

    /** Refuses a test that the transport cannot carry. */
    default void requireFits(Workload workload, LinkTerms terms) {}

    /** The bytes that the adapter puts before each received message. */
    default int headerBytes() {
        return 0;
    }

    /** The bytes of a message's size that the adapter adds itself. */
    default int trailerBytes() {
        return 0;
    }

    /** Whether a QP's static rate limits what it sends. */
    default boolean obeysStaticRate() {
        return true;
    }

    default QueueGroup.Shared createShared(
            EndpointContext context, ProtectionDomain domain, CompletionQueue receiveCompletions, CloseStack owned) {
        QueueSpec queues = context.spec().queues();
        boolean wanted =
                queues.sharedReceiveQueue() && context.spec().workload().receives(context.role());
        return new QueueGroup.Shared(
                wanted ? owned.push(domain.createSharedReceiveQueue(queues.rxDepth())) : null, null);
    }

    /** The QPs of one lane. The one that posts comes first, and connects to the peer's last. */
    default List<QueuePairConfig> queuePairs(Workload workload, QueueGroup group, boolean posts) {
        return List.of(group.config(null));
    }

    /** The address that the peer is given for a new QP. */
    default QpAddress publish(Endpoint endpoint, Lane lane, QueuePair queuePair, QpAddress own) {
        return own;
    }

    /** Completes a lane whose QP is ready to send. */
    default ConnectedLane reach(Endpoint endpoint, Lane lane, QueuePair queuePair, QpAddress peer, Route route) {
        return ConnectedLane.toMemory(lane, queuePair, peer);
    }
}
