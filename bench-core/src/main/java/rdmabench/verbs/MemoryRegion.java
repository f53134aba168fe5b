package rdmabench.verbs;

import rdmabench.bindings.rdma.ibv_mr;
import rdmabench.os.RawMemory;

/** Memory that the adapter may use. */
public final class MemoryRegion extends Handle {
    MemoryRegion(long address) {
        super(address);
    }

    public int localKey() {
        return RawMemory.getInt(address() + ibv_mr.lkey$offset());
    }

    public int remoteKey() {
        return RawMemory.getInt(address() + ibv_mr.rkey$offset());
    }

    @Override
    void destroy() {
        Verb.IBV_DEREG_MR.call(address());
    }
}
