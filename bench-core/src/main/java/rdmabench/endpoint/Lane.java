package rdmabench.endpoint;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.ReceiveQueue;
import rdmabench.verbs.Target;

/** One stream of a test: a queue pair, its memory and its peer. XRC that runs both ways takes a queue pair for each direction. */
final class Lane {
    private static final int PSN_LIMIT = 1 << 24;

    final int index;
    final LocalPort port;
    final QueueGroup group;
    final Areas areas;
    final int psn = ThreadLocalRandom.current().nextInt(PSN_LIMIT);
    /** The one that sends comes first. */
    final List<QueuePair> queuePairs = new ArrayList<>();
    /** The peer's record for the memory that this lane reaches. */
    QpAddress peer = QpAddress.NONE;

    Target.@Nullable Datagram datagramTarget;

    Lane(int index, LocalPort port, QueueGroup group, Areas areas) {
        this.index = index;
        this.port = port;
        this.group = group;
        this.areas = areas;
    }

    QueuePair queuePair() {
        return queuePairs.getFirst();
    }

    ReceiveQueue receiveQueue() {
        return group.shared == null ? queuePair() : group.shared;
    }

    Target target(long memoryAddress) {
        return datagramTarget == null
                ? new Target.Memory(memoryAddress, peer.remoteKey(), peer.xrcQueue())
                : datagramTarget;
    }
}
