package rdmabench.endpoint;

import rdmabench.spec.Gid;

/**
 * What a peer needs in order to reach one queue pair and its memory.
 *
 * @param reads how many reads or atomics the peer may have outstanding on it
 * @param xrcQueue the number of its shared receive queue, for XRC only
 */
public record QpAddress(
        int lid, int reads, int qpNumber, int psn, int remoteKey, long memoryAddress, Gid gid, int xrcQueue) {
    public static final QpAddress NONE = new QpAddress(0, 0, 0, 0, 0, 0, Gid.ZERO, 0);
}
