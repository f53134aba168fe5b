package rdmabench.endpoint;

import rdmabench.ethernet.EthernetSpec;
import rdmabench.os.Pages;
import rdmabench.spec.Metric;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.Transport;
import rdmabench.spec.Workload;
import rdmabench.verbs.Rotation;

/**
 * How messages move through a queue pair's two areas: the local one, which it sends from and reads into, and the
 * exposed one, which the peer reaches. Both ends work out the same figures.
 *
 * <p>Small messages rotate through a page, as in perftest. In a verified test one area is a ring with a slot for each
 * message that may be unchecked, and the other holds a fixed pattern. Each message takes that pattern from another
 * offset, so that a slot's last contents never pass for its next, and the sender writes no bytes.
 */
record Geometry(Workload workload, QueueSpec queues, LinkTerms terms) {
    /** Each datagram lands behind room for a routing header. */
    static final int GRH_BYTES = 40;

    private static final int PATTERN_STEP = 8;

    long areaBytes() {
        int size = workload.sizeBytes();
        long needed = workload.verified() ? ringSlots() * (slotBytes(size) + PATTERN_STEP) : size;
        long header = workload.transport() == Transport.UD ? terms.cacheLineBytes() : 0;
        return Pages.roundUp(Math.max(needed, terms.pageBytes()), terms.cacheLineBytes()) + header;
    }

    /** In a verified test neither the ring nor the pattern reaches the last word of its area. */
    long spareWordOffset() {
        return areaBytes() - Integer.BYTES;
    }

    /** Where a receive starts in the exposed area, so that the payload falls on a cache line. */
    int receiveOffset() {
        return workload.transport() == Transport.UD ? terms.cacheLineBytes() - GRH_BYTES : 0;
    }

    /** The bytes that a request carries. The size of a raw frame also counts the check sequence, which the adapter adds. */
    int postedBytes(int size) {
        return workload.transport() == Transport.RAW_PACKET ? size - EthernetSpec.CHECK_SEQUENCE_BYTES : size;
    }

    int receiveBytes(int size) {
        if (!workload.operation().isSend()) {
            return 0;
        }
        return workload.transport() == Transport.UD ? size + GRH_BYTES : size;
    }

    /** The addresses that a message's bytes are taken from. */
    Rotation sources(long area, int size) {
        return workload.verified() ? new Rotation(area, PATTERN_STEP, ringSlots() + 1) : throughPage(area, size);
    }

    /** The addresses that a message's bytes land on. */
    Rotation destinations(long area, int size) {
        return workload.verified() ? new Rotation(area, slotBytes(size), ringSlots()) : throughPage(area, size);
    }

    private Rotation throughPage(long area, int size) {
        boolean rotates = workload.metric() == Metric.BANDWIDTH && size <= terms.pageBytes() / 2;
        return rotates
                ? new Rotation(area, slotBytes(size), (int) (terms.pageBytes() / slotBytes(size)))
                : Rotation.fixed(area);
    }

    /** A write may be a send queue ahead of the last receive posted, which is a receive queue ahead of the last check. */
    private int ringSlots() {
        return queues.txDepth() + queues.rxDepth();
    }

    private long slotBytes(int size) {
        return Pages.roundUp(size, terms.cacheLineBytes());
    }
}
