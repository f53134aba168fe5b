package rdmabench.verbs;

import java.util.Set;
import rdmabench.bindings.rdma.rdma_h;

/** The access flags of a memory region. */
public enum Access {
    LOCAL_WRITE(rdma_h.IBV_ACCESS_LOCAL_WRITE()),
    REMOTE_WRITE(rdma_h.IBV_ACCESS_REMOTE_WRITE()),
    REMOTE_READ(rdma_h.IBV_ACCESS_REMOTE_READ()),
    REMOTE_ATOMIC(rdma_h.IBV_ACCESS_REMOTE_ATOMIC()),
    ON_DEMAND(rdma_h.IBV_ACCESS_ON_DEMAND()),
    RELAXED_ORDERING(rdma_h.IBV_ACCESS_RELAXED_ORDERING());

    private final int bit;

    Access(int bit) {
        this.bit = bit;
    }

    static int mask(Set<Access> access) {
        int mask = 0;
        for (Access right : access) {
            mask |= right.bit;
        }
        return mask;
    }
}
