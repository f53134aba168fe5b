package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import rdmabench.bindings.libc.libc_h;
import rdmabench.bindings.rdma.ibv_ah_attr;
import rdmabench.bindings.rdma.ibv_parent_domain_init_attr;
import rdmabench.bindings.rdma.ibv_td_init_attr;
import rdmabench.bindings.rdma.verbs_context;
import rdmabench.os.CloseStack;
import rdmabench.os.NativeCallException;
import rdmabench.os.Resource;
import rdmabench.os.RunException;

/** A protection domain (PD). Its QPs can use only its memory regions. */
public final class ProtectionDomain extends Handle {
    private final Device device;
    private final Resource threadDomain;

    ProtectionDomain(Device device, long address, Resource threadDomain) {
        super(address);
        this.device = device;
        this.threadDomain = threadDomain;
    }

    public Device device() {
        return device;
    }

    /** A child domain whose queues only one thread at a time may use, so that the provider can skip its locks. */
    public ProtectionDomain allocateLockFreeDomain() {
        ProviderOps ops = device.ops();
        try (CloseStack owned = new CloseStack();
                Arena arena = Arena.ofConfined()) {
            long thread = ops.create(
                    "ibv_alloc_td",
                    verbs_context.alloc_td$offset(),
                    "lock-free queues",
                    device.address(),
                    ibv_td_init_attr.allocate(arena).address());
            owned.defer(() -> ops.call("ibv_dealloc_td", verbs_context.dealloc_td$offset(), thread));
            MemorySegment attr = ibv_parent_domain_init_attr.allocate(arena);
            ibv_parent_domain_init_attr.pd(attr, MemorySegment.ofAddress(address()));
            ibv_parent_domain_init_attr.td(attr, MemorySegment.ofAddress(thread));
            long parent = ops.create(
                    "ibv_alloc_parent_domain",
                    verbs_context.alloc_parent_domain$offset(),
                    "lock-free queues",
                    device.address(),
                    attr.address());
            return new ProtectionDomain(device, parent, owned.transfer());
        }
    }

    /** Pins the memory for the adapter. It must outlive the region. */
    public MemoryRegion register(MemorySegment memory, Set<Access> access) {
        long start = memory.address();
        try {
            // As the ibv_reg_mr macro does: only the newer symbol drops optional flags that the kernel lacks.
            return new MemoryRegion(
                    access.contains(Access.RELAXED_ORDERING)
                            ? Verb.IBV_REG_MR_IOVA2.call(
                                    address(), start, memory.byteSize(), start, Access.mask(access))
                            : Verb.IBV_REG_MR.call(address(), start, memory.byteSize(), Access.mask(access)));
        } catch (NativeCallException e) {
            throw Remedies.forRegistration(e, memory.byteSize(), access);
        }
    }

    /** Registers part of a dma-buf, so that requests name it by the addresses of {@code memory}. */
    public MemoryRegion registerDmaBuf(int descriptor, long offsetBytes, MemorySegment memory, Set<Access> access) {
        try {
            return new MemoryRegion(Verb.IBV_REG_DMABUF_MR.call(
                    address(), offsetBytes, memory.byteSize(), memory.address(), descriptor, Access.mask(access)));
        } catch (NativeCallException e) {
            throw e.because(
                    e.errno() == libc_h.EOPNOTSUPP() || e.errno() == libc_h.EPROTONOSUPPORT()
                            ? "the adapter or the kernel cannot register a dma-buf, which needs Linux 5.12 or newer"
                            : "the adapter cannot reach this memory over PCIe, or the GPU's BAR1 memory is full");
        }
    }

    /** A region that reads as zeros and discards writes. It has a local key only. */
    public MemoryRegion allocateNullRegion() {
        ProviderOps ops = device.ops();
        return new MemoryRegion(ops.create(
                "ibv_alloc_null_mr", verbs_context.alloc_null_mr$offset(), "null memory regions", address()));
    }

    public QueuePair createQueuePair(QueuePairConfig config) {
        return QueuePair.create(this, config);
    }

    public SharedReceiveQueue createSharedReceiveQueue(int depth) {
        return SharedReceiveQueue.create(this, depth);
    }

    public AddressHandle createAddressHandle(Route route) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_ah_attr.allocate(arena);
            route.writeTo(attr);
            return new AddressHandle(Verb.IBV_CREATE_AH.call(address(), attr.address()));
        } catch (NativeCallException e) {
            throw RunException.suspecting(
                    RunException.Suspect.UNREACHABLE_PEER,
                    e.because("the local GID probably has no route to the peer's"));
        }
    }

    /** An address handle for the sender of the first completion's datagram. Its GRH is at {@code grhAddress}. */
    public AddressHandle createReplyHandle(Completions completions, long grhAddress, int port) {
        return new AddressHandle(Verb.IBV_CREATE_AH_FROM_WC.call(address(), completions.entry(0), grhAddress, port));
    }

    @Override
    void destroy() {
        Verb.IBV_DEALLOC_PD.call(address());
        threadDomain.close();
    }
}
