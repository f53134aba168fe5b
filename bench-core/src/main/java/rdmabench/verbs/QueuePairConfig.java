package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import rdmabench.bindings.rdma.ibv_qp_cap;
import rdmabench.bindings.rdma.ibv_qp_init_attr;
import rdmabench.bindings.rdma.ibv_qp_init_attr_ex;
import rdmabench.bindings.rdma.rdma_h;
import rdmabench.spec.Transport;

/**
 * The attributes for creating a QP. Each request has one scatter entry.
 *
 * @param shared where its receives come from, or null for a queue of its own
 * @param xrcTarget the domain of an XRC queue pair that receives; null for one that sends, and for other transports
 */
public record QueuePairConfig(
        Transport transport,
        CompletionQueue sendCompletions,
        CompletionQueue receiveCompletions,
        int sendDepth,
        int receiveDepth,
        int inlineBytes,
        @Nullable SharedReceiveQueue shared,
        @Nullable XrcDomain xrcTarget) {
    public static QueuePairConfig reliable(
            CompletionQueue sendCompletions, CompletionQueue receiveCompletions, int depth) {
        return new QueuePairConfig(Transport.RC, sendCompletions, receiveCompletions, depth, depth, 0, null, null);
    }

    public QueuePairConfig withInlineBytes(int bytes) {
        return new QueuePairConfig(
                transport, sendCompletions, receiveCompletions, sendDepth, receiveDepth, bytes, shared, xrcTarget);
    }

    /** Lays out an {@code ibv_qp_init_attr_ex}, which starts with the fields of the plain struct. */
    MemorySegment layOut(Arena arena) {
        MemorySegment init = ibv_qp_init_attr_ex.allocate(arena);
        ibv_qp_init_attr.qp_type(init, type());
        MemorySegment cap = ibv_qp_init_attr.cap(init);
        if (xrcTarget != null) {
            return init;
        }
        ibv_qp_init_attr.send_cq(init, MemorySegment.ofAddress(sendCompletions.address()));
        ibv_qp_cap.max_send_wr(cap, sendDepth);
        ibv_qp_cap.max_send_sge(cap, 1);
        ibv_qp_cap.max_inline_data(cap, inlineBytes);
        if (transport == Transport.XRC) {
            return init;
        }
        ibv_qp_init_attr.recv_cq(init, MemorySegment.ofAddress(receiveCompletions.address()));
        if (shared == null) {
            ibv_qp_cap.max_recv_wr(cap, receiveDepth);
            ibv_qp_cap.max_recv_sge(cap, 1);
        } else {
            ibv_qp_init_attr.srq(init, MemorySegment.ofAddress(shared.address()));
        }
        return init;
    }

    private int type() {
        return switch (transport) {
            case RC -> rdma_h.IBV_QPT_RC();
            case UC -> rdma_h.IBV_QPT_UC();
            case UD -> rdma_h.IBV_QPT_UD();
            case RAW_PACKET -> rdma_h.IBV_QPT_RAW_PACKET();
            case XRC -> xrcTarget == null ? rdma_h.IBV_QPT_XRC_SEND() : rdma_h.IBV_QPT_XRC_RECV();
        };
    }
}
