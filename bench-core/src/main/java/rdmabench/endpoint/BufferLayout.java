package rdmabench.endpoint;

import rdmabench.os.Pages;
import rdmabench.spec.Metric;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.Rotation;

/**
 * How messages move through a queue pair's two areas: the local one, which it sends from and reads into, and the
 * exposed one, which the peer reaches. Both ends work out the same figures.
 *
 * <p>Small messages rotate through a page, as in perftest. In a verified test one area is a ring with a slot for each
 * message that may be unchecked, and the other holds a fixed pattern. Each message takes that pattern from another
 * offset, so a slot's old contents are never mistaken for the next message. The sender never has to write any bytes.
 */
record BufferLayout(Workload workload, QueueSpec queues, LinkTerms terms, TransportFamily family) {

    private static final int PATTERN_STEP = 8;

    long areaBytes() {
        int size = workload.sizeBytes();
        long needed = workload.verified() ? ringSlots() * (slotBytes(size) + PATTERN_STEP) : size;
        int header = receiveOffset() + family.headerBytes();
        return Pages.roundUp(Math.max(needed, terms.pageBytes()), terms.cacheLineBytes()) + header;
    }

    /** In a verified test neither the ring nor the pattern reaches the last word of its area. */
    long spareWordOffset() {
        return areaBytes() - Integer.BYTES;
    }

    /** Where a receive starts in the exposed area, so that the payload falls on a cache line. */
    int receiveOffset() {
        return (int) Pages.roundUp(family.headerBytes(), terms.cacheLineBytes()) - family.headerBytes();
    }

    /** The bytes that a request carries.  */
    int postedBytes(int size) {
        return size - family.trailerBytes();
    }

    int receiveBytes(int size) {
        return workload.operation().isSend() ? size + family.headerBytes() : 0;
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

    /** Up to txDepth writes may land before their receives are posted, and up to rxDepth more may be waiting to be checked. */
    private int ringSlots() {
        return queues.txDepth() + queues.rxDepth();
    }

    private long slotBytes(int size) {
        return Pages.roundUp(size, terms.cacheLineBytes());
    }
}
