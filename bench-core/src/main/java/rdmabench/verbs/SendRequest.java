package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import rdmabench.bindings.rdma.ibv_send_wr;
import rdmabench.bindings.rdma.rdma_h;
import rdmabench.os.RawMemory;
import rdmabench.spec.Operation;

/** One entry of a {@link SendList}. */
public record SendRequest(
        Operation operation, Span local, Target target, boolean inline, boolean signalled, long id, int immediate) {
    /** A signalled request that is not inline. */
    public static SendRequest of(Operation operation, Span local, Target target) {
        return new SendRequest(operation, local, target, false, true, 0, 0);
    }

    /** Lays out an {@code ibv_send_wr} that leads to {@code next}, and returns its address. */
    long layOut(Arena arena, long next) {
        MemorySegment request = ibv_send_wr.allocate(arena);
        ibv_send_wr.wr_id(request, id);
        ibv_send_wr.opcode(request, opcode());
        ibv_send_wr.send_flags(request, flags(signalled));
        ibv_send_wr.imm_data(
                request, ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? immediate : Integer.reverseBytes(immediate));
        ibv_send_wr.num_sge(request, local.bytes() == 0 ? 0 : 1);
        RawMemory.putLong(request.address() + ibv_send_wr.sg_list$offset(), local.layOut(arena));
        RawMemory.putLong(request.address() + ibv_send_wr.next$offset(), next);
        MemorySegment where = ibv_send_wr.wr(request);
        if (target instanceof Target.Datagram datagram) {
            ibv_send_wr.wr.ud.ah(where, MemorySegment.ofAddress(datagram.route().address()));
            ibv_send_wr.wr.ud.remote_qpn(where, datagram.qpNumber());
            ibv_send_wr.wr.ud.remote_qkey(where, datagram.qkey());
        } else if (target instanceof Target.Memory memory) {
            ibv_send_wr.qp_type.xrc.remote_srqn(ibv_send_wr.qp_type(request), memory.xrcQueue());
            layOutMemory(where, memory);
        }
        return request.address();
    }

    private void layOutMemory(MemorySegment where, Target.Memory memory) {
        if (operation.isAtomic()) {
            ibv_send_wr.wr.atomic.remote_addr(where, memory.address());
            ibv_send_wr.wr.atomic.rkey(where, memory.key());
            // As in perftest: add 1, or swap 0 for 0.
            ibv_send_wr.wr.atomic.compare_add(where, operation == Operation.FETCH_AND_ADD ? 1 : 0);
        } else if (!operation.isSend()) {
            ibv_send_wr.wr.rdma.remote_addr(where, memory.address());
            ibv_send_wr.wr.rdma.rkey(where, memory.key());
        }
    }

    int flags(boolean signal) {
        return (signal ? rdma_h.IBV_SEND_SIGNALED() : 0) | (inline ? rdma_h.IBV_SEND_INLINE() : 0);
    }

    private int opcode() {
        return switch (operation) {
            case SEND -> rdma_h.IBV_WR_SEND();
            case SEND_WITH_IMMEDIATE -> rdma_h.IBV_WR_SEND_WITH_IMM();
            case WRITE -> rdma_h.IBV_WR_RDMA_WRITE();
            case WRITE_WITH_IMMEDIATE -> rdma_h.IBV_WR_RDMA_WRITE_WITH_IMM();
            case READ -> rdma_h.IBV_WR_RDMA_READ();
            case FETCH_AND_ADD -> rdma_h.IBV_WR_ATOMIC_FETCH_AND_ADD();
            case COMPARE_AND_SWAP -> rdma_h.IBV_WR_ATOMIC_CMP_AND_SWP();
        };
    }
}
