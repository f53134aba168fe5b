package rdmabench.verbs;

import rdmabench.bindings.rdma.ibv_comp_channel;
import rdmabench.os.RawMemory;

/** Wakes a sleeping thread when a completion queue gets an entry. */
public final class CompletionChannel extends Handle {
    private final int vector;

    CompletionChannel(long address, int vector) {
        super(address);
        this.vector = vector;
    }

    int vector() {
        return vector;
    }

    public int descriptor() {
        return RawMemory.getInt(address() + ibv_comp_channel.fd$offset());
    }

    @Override
    void destroy() {
        Verb.IBV_DESTROY_COMP_CHANNEL.call(address());
    }
}
