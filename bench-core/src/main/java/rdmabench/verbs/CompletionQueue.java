package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import rdmabench.bindings.rdma.ibv_context_ops;
import rdmabench.bindings.rdma.ibv_cq_init_attr_ex;
import rdmabench.bindings.rdma.rdma_h;
import rdmabench.bindings.rdma.verbs_context;

/** A completion queue (CQ). {@link Completions} reads it. */
public final class CompletionQueue extends Handle {
    private final ProviderOps ops;

    private CompletionQueue(long address, ProviderOps ops) {
        super(address);
        this.ops = ops;
    }

    /**
     * Creates a CQ.
     *
     * @param channel where its events go, or null for none
     * @param lockFreeDomain from {@link ProtectionDomain#allocateLockFreeDomain}, or null
     */
    public static CompletionQueue create(
            Device device,
            int entries,
            @Nullable CompletionChannel channel,
            @Nullable ProtectionDomain lockFreeDomain) {
        long channelAddress = channel == null ? 0 : channel.address();
        int vector = channel == null ? 0 : channel.vector();
        ProviderOps ops = device.ops();
        if (lockFreeDomain == null) {
            return new CompletionQueue(
                    Remedies.create(Verb.IBV_CREATE_CQ, device.address(), entries, 0, channelAddress, vector), ops);
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_cq_init_attr_ex.allocate(arena);
            ibv_cq_init_attr_ex.cqe(attr, entries);
            ibv_cq_init_attr_ex.channel(attr, MemorySegment.ofAddress(channelAddress));
            ibv_cq_init_attr_ex.comp_vector(attr, vector);
            ibv_cq_init_attr_ex.comp_mask(attr, rdma_h.IBV_CQ_INIT_ATTR_MASK_PD());
            ibv_cq_init_attr_ex.parent_domain(attr, MemorySegment.ofAddress(lockFreeDomain.address()));
            return new CompletionQueue(
                    ops.create(
                            "ibv_create_cq_ex",
                            verbs_context.create_cq_ex$offset(),
                            "lock-free queues",
                            device.address(),
                            attr.address()),
                    ops);
        }
    }

    /** The provider's {@code poll_cq}. */
    public long pollFunction() {
        return ops.dataPath(ibv_context_ops.poll_cq$offset());
    }

    long notifyFunction() {
        return ops.dataPath(ibv_context_ops.req_notify_cq$offset());
    }

    @Override
    void destroy() {
        Verb.IBV_DESTROY_CQ.call(address());
    }
}
