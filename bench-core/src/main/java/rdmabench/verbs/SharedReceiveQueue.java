package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import rdmabench.bindings.rdma.ibv_context_ops;
import rdmabench.bindings.rdma.ibv_srq_attr;
import rdmabench.bindings.rdma.ibv_srq_init_attr;
import rdmabench.bindings.rdma.ibv_srq_init_attr_ex;
import rdmabench.bindings.rdma.rdma_h;
import rdmabench.bindings.rdma.verbs_context;
import rdmabench.os.RawMemory;

/** A shared receive queue (SRQ), which several QPs use. */
public final class SharedReceiveQueue extends Handle implements ReceiveQueue {
    private final ProviderOps ops;

    private SharedReceiveQueue(long address, ProviderOps ops) {
        super(address);
        this.ops = ops;
    }

    static SharedReceiveQueue create(ProtectionDomain domain, int depth) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment init = ibv_srq_init_attr.allocate(arena);
            setDepth(ibv_srq_init_attr.attr(init), depth);
            return new SharedReceiveQueue(
                    Remedies.create(Verb.IBV_CREATE_SRQ, domain.address(), init.address()),
                    domain.device().ops());
        }
    }

    /** In XRC the shared queue, not a queue pair, owns the completion queue and the memory rights. */
    public static SharedReceiveQueue createXrc(
            ProtectionDomain domain, int depth, XrcDomain xrc, CompletionQueue completions) {
        ProviderOps ops = domain.device().ops();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment init = ibv_srq_init_attr_ex.allocate(arena);
            setDepth(ibv_srq_init_attr_ex.attr(init), depth);
            ibv_srq_init_attr_ex.comp_mask(
                    init,
                    rdma_h.IBV_SRQ_INIT_ATTR_TYPE()
                            | rdma_h.IBV_SRQ_INIT_ATTR_PD()
                            | rdma_h.IBV_SRQ_INIT_ATTR_XRCD()
                            | rdma_h.IBV_SRQ_INIT_ATTR_CQ());
            ibv_srq_init_attr_ex.srq_type(init, rdma_h.IBV_SRQT_XRC());
            ibv_srq_init_attr_ex.pd(init, MemorySegment.ofAddress(domain.address()));
            ibv_srq_init_attr_ex.xrcd(init, MemorySegment.ofAddress(xrc.address()));
            ibv_srq_init_attr_ex.cq(init, MemorySegment.ofAddress(completions.address()));
            return new SharedReceiveQueue(
                    ops.create(
                            "ibv_create_srq_ex",
                            verbs_context.create_srq_ex$offset(),
                            "XRC",
                            ops.context(),
                            init.address()),
                    ops);
        }
    }

    private static void setDepth(MemorySegment attr, int depth) {
        ibv_srq_attr.max_wr(attr, depth);
        ibv_srq_attr.max_sge(attr, 1);
    }

    /** The number by which XRC senders name this queue. */
    public int xrcNumber() {
        try (Arena arena = Arena.ofConfined()) {
            long number = arena.allocate(Integer.BYTES).address();
            ops.call("ibv_get_srq_num", verbs_context.get_srq_num$offset(), address(), number);
            return RawMemory.getInt(number);
        }
    }

    @Override
    public long postReceiveFunction() {
        return ops.dataPath(ibv_context_ops.post_srq_recv$offset());
    }

    @Override
    void destroy() {
        Verb.IBV_DESTROY_SRQ.call(address());
    }
}
