package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import rdmabench.bindings.libc.libc_h;
import rdmabench.bindings.rdma.ibv_xrcd_init_attr;
import rdmabench.bindings.rdma.rdma_h;
import rdmabench.bindings.rdma.verbs_context;

/** An XRC domain. It links receiving XRC QPs to their SRQs. */
public final class XrcDomain extends Handle {
    private final ProviderOps ops;

    private XrcDomain(long address, ProviderOps ops) {
        super(address);
        this.ops = ops;
    }

    static XrcDomain open(Device device) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_xrcd_init_attr.allocate(arena);
            ibv_xrcd_init_attr.comp_mask(attr, rdma_h.IBV_XRCD_INIT_ATTR_FD() | rdma_h.IBV_XRCD_INIT_ATTR_OFLAGS());
            // With no file, the domain is private to this process.
            ibv_xrcd_init_attr.fd(attr, -1);
            ibv_xrcd_init_attr.oflags(attr, libc_h.O_CREAT());
            return new XrcDomain(
                    device.ops()
                            .create(
                                    "ibv_open_xrcd",
                                    verbs_context.open_xrcd$offset(),
                                    "XRC",
                                    device.address(),
                                    attr.address()),
                    device.ops());
        }
    }

    @Override
    void destroy() {
        ops.call("ibv_close_xrcd", verbs_context.close_xrcd$offset(), address());
    }
}
