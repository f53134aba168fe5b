package rdmabench.endpoint;

import java.util.concurrent.ThreadLocalRandom;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.ReceiveQueue;
import rdmabench.verbs.SharedReceiveQueue;

/**
 * One stream of a test, before it has a QP.
 *
 * @param psn the first packet sequence number that it sends
 */
record Lane(int index, LocalPort port, QueueGroup group, Areas areas, int psn) {
    private static final int PSN_LIMIT = 1 << 24;

    Lane(int index, LocalPort port, QueueGroup group, Areas areas) {
        this(index, port, group, areas, ThreadLocalRandom.current().nextInt(PSN_LIMIT));
    }

    ReceiveQueue receiveQueue(QueuePair queuePair) {
        SharedReceiveQueue shared = group.shared.receives();
        return shared == null ? queuePair : shared;
    }
}
