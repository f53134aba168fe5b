package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Set;
import rdmabench.bindings.rdma.ibv_context_ops;
import rdmabench.bindings.rdma.ibv_qp;
import rdmabench.bindings.rdma.ibv_qp_attr;
import rdmabench.bindings.rdma.ibv_qp_cap;
import rdmabench.bindings.rdma.ibv_qp_init_attr;
import rdmabench.bindings.rdma.ibv_qp_init_attr_ex;
import rdmabench.bindings.rdma.rdma_h;
import rdmabench.bindings.rdma.verbs_context;
import rdmabench.os.NativeCallException;
import rdmabench.os.RawMemory;
import rdmabench.os.Resource;
import rdmabench.spec.Gid;
import rdmabench.spec.Transport;

/** A send queue and a receive queue. Without RDMA CM, take it through {@link #initialize}, {@link #readyToReceive} and {@link #readyToSend}. */
public final class QueuePair extends Handle implements ReceiveQueue {
    /** The key that perftest gives datagram queue pairs outside RDMA CM. */
    public static final int QKEY = 0x11111111;
    /** The RNR timer's code for 0.64 ms. */
    private static final byte MIN_RNR_TIMER = 12;
    /** Keeps retrying while the peer has no receive posted. */
    static final byte ENDLESS_RNR_RETRY = 7;

    private final ProviderOps ops;
    private final Transport transport;
    private final int inlineBytes;
    private final Resource destructor;

    QueuePair(long address, ProviderOps ops, Transport transport, MemorySegment granted, Resource destructor) {
        super(address);
        this.ops = ops;
        this.transport = transport;
        this.inlineBytes = ibv_qp_cap.max_inline_data(ibv_qp_init_attr.cap(granted));
        this.destructor = destructor;
    }

    static QueuePair create(ProtectionDomain domain, QueuePairConfig config) {
        ProviderOps ops = domain.device().ops();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment init = config.layOut(arena);
            XrcDomain xrc = config.xrcTarget();
            long qp;
            if (xrc == null) {
                qp = Remedies.create(Verb.IBV_CREATE_QP, domain.address(), init.address());
            } else {
                ibv_qp_init_attr_ex.comp_mask(init, rdma_h.IBV_QP_INIT_ATTR_XRCD());
                ibv_qp_init_attr_ex.xrcd(init, MemorySegment.ofAddress(xrc.address()));
                qp = ops.create(
                        "ibv_create_qp_ex", verbs_context.create_qp_ex$offset(), "XRC", ops.context(), init.address());
            }
            return new QueuePair(qp, ops, config.transport(), init, () -> Verb.IBV_DESTROY_QP.call(qp));
        }
    }

    public int number() {
        return RawMemory.getInt(address() + ibv_qp.qp_num$offset());
    }

    /** The largest inline message that the device granted, which may be more or less than was asked. */
    public int inlineBytes() {
        return inlineBytes;
    }

    /** The provider's {@code post_send}. */
    public long postSendFunction() {
        return ops.dataPath(ibv_context_ops.post_send$offset());
    }

    @Override
    public long postReceiveFunction() {
        return ops.dataPath(ibv_context_ops.post_recv$offset());
    }

    public void initialize(int port, int pkeyIndex, Set<Access> peerMay) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_qp_attr.allocate(arena);
            ibv_qp_attr.port_num(attr, (byte) port);
            ibv_qp_attr.pkey_index(attr, (short) pkeyIndex);
            ibv_qp_attr.qkey(attr, QKEY);
            ibv_qp_attr.qp_access_flags(attr, Access.mask(peerMay));
            int mask = rdma_h.IBV_QP_PORT()
                    | rdma_h.IBV_QP_PKEY_INDEX()
                    | (transport == Transport.UD ? rdma_h.IBV_QP_QKEY() : rdma_h.IBV_QP_ACCESS_FLAGS());
            transition(attr, mask, rdma_h.IBV_QPS_INIT(), "INIT");
        }
    }

    public void readyToReceive(Route route, int mtuBytes, int remoteNumber, int remotePsn, int readsAsTarget) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_qp_attr.allocate(arena);
            route.writeTo(ibv_qp_attr.ah_attr(attr));
            ibv_qp_attr.path_mtu(attr, Mtu.code(mtuBytes));
            ibv_qp_attr.dest_qp_num(attr, remoteNumber);
            ibv_qp_attr.rq_psn(attr, remotePsn);
            ibv_qp_attr.max_dest_rd_atomic(attr, (byte) readsAsTarget);
            ibv_qp_attr.min_rnr_timer(attr, MIN_RNR_TIMER);
            int mask = 0;
            if (transport != Transport.UD) {
                mask |= rdma_h.IBV_QP_AV()
                        | rdma_h.IBV_QP_PATH_MTU()
                        | rdma_h.IBV_QP_DEST_QPN()
                        | rdma_h.IBV_QP_RQ_PSN();
            }
            if (transport.isReliable()) {
                mask |= rdma_h.IBV_QP_MAX_DEST_RD_ATOMIC() | rdma_h.IBV_QP_MIN_RNR_TIMER();
            }
            transition(attr, mask, rdma_h.IBV_QPS_RTR(), "RTR");
        }
    }

    public void readyToSend(int localPsn, int ackTimeout, int retryCount, int readsAsInitiator) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_qp_attr.allocate(arena);
            ibv_qp_attr.sq_psn(attr, localPsn);
            ibv_qp_attr.timeout(attr, (byte) ackTimeout);
            ibv_qp_attr.retry_cnt(attr, (byte) retryCount);
            ibv_qp_attr.rnr_retry(attr, ENDLESS_RNR_RETRY);
            ibv_qp_attr.max_rd_atomic(attr, (byte) readsAsInitiator);
            int mask = rdma_h.IBV_QP_SQ_PSN();
            if (transport.isReliable()) {
                mask |= rdma_h.IBV_QP_TIMEOUT()
                        | rdma_h.IBV_QP_RETRY_CNT()
                        | rdma_h.IBV_QP_RNR_RETRY()
                        | rdma_h.IBV_QP_MAX_QP_RD_ATOMIC();
            }
            transition(attr, mask, rdma_h.IBV_QPS_RTS(), "RTS");
        }
    }

    /** RDMA CM leaves the RNR timer at 655 ms. One late receive would then stall the sender for that long. */
    public void shortenRnrTimer() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_qp_attr.allocate(arena);
            ibv_qp_attr.min_rnr_timer(attr, MIN_RNR_TIMER);
            Verb.IBV_MODIFY_QP.call(address(), attr.address(), rdma_h.IBV_QP_MIN_RNR_TIMER());
        }
    }

    void transition(MemorySegment attr, int mask, int state, String name) {
        ibv_qp_attr.qp_state(attr, state);
        try {
            Verb.IBV_MODIFY_QP.call(address(), attr.address(), mask | rdma_h.IBV_QP_STATE());
        } catch (NativeCallException e) {
            throw Remedies.forTransition(e, name);
        }
    }

    /** The path as the device reports it. */
    public Settings settings() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_qp_attr.allocate(arena);
            Verb.IBV_QUERY_QP.call(
                    address(),
                    attr.address(),
                    rdma_h.IBV_QP_AV() | rdma_h.IBV_QP_PATH_MTU(),
                    ibv_qp_init_attr.allocate(arena).address());
            return new Settings(Route.readFrom(ibv_qp_attr.ah_attr(attr)), Mtu.bytes(ibv_qp_attr.path_mtu(attr)));
        }
    }

    /** A connected queue pair's path. */
    public record Settings(Route route, int mtuBytes) {}

    /** Receives the group's datagrams until the result is closed. */
    public Resource attach(Gid group, int groupLid) {
        multicast(Verb.IBV_ATTACH_MCAST, group, groupLid);
        return () -> multicast(Verb.IBV_DETACH_MCAST, group, groupLid);
    }

    private void multicast(Verb verb, Gid group, int groupLid) {
        try (Arena arena = Arena.ofConfined()) {
            verb.call(
                    address(),
                    arena.allocateFrom(ValueLayout.JAVA_BYTE, group.bytes()).address(),
                    groupLid);
        }
    }

    @Override
    void destroy() {
        destructor.close();
    }
}
