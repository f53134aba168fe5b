package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import rdmabench.bindings.rdma.ibv_recv_wr;
import rdmabench.bindings.rdma.ibv_sge;
import rdmabench.os.Jit;
import rdmabench.os.NativeCallException;
import rdmabench.os.RawMemory;

/** Receive WRs that are built once and posted many times. The arena and the queue must outlive this object. */
@Jit.Inlined
public final class ReceiveList {
    private final long function;
    private final long queue;
    private final long first;
    private final long rejected;
    private final long addressField;

    private ReceiveList(Arena arena, long function, long queue, List<Span> spans, long id) {
        this.function = function;
        this.queue = queue;
        long next = 0;
        for (Span span : spans.reversed()) {
            MemorySegment request = ibv_recv_wr.allocate(arena);
            ibv_recv_wr.wr_id(request, id);
            // An empty receive keeps its scatter entry, because siw refuses a receive without one.
            ibv_recv_wr.num_sge(request, 1);
            RawMemory.putLong(request.address() + ibv_recv_wr.sg_list$offset(), span.layOut(arena));
            RawMemory.putLong(request.address() + ibv_recv_wr.next$offset(), next);
            next = request.address();
        }
        first = next;
        rejected = arena.allocate(Long.BYTES, Long.BYTES).address();
        addressField = RawMemory.getLong(first + ibv_recv_wr.sg_list$offset()) + ibv_sge.addr$offset();
    }

    /** One receive for each span, all with the same id. */
    public static ReceiveList of(Arena arena, ReceiveQueue queue, List<Span> spans, long id) {
        return new ReceiveList(arena, queue.postReceiveFunction(), queue.address(), spans, id);
    }

    /** For warming up: every post succeeds, and nothing reaches a device. */
    public static ReceiveList offWire(Arena arena) {
        return new ReceiveList(arena, DataPath.ECHO, 0, List.of(Span.NONE), 0);
    }

    /** Posts the list again and again, each time with its first receive pointed at the next address. */
    public void post(int times, Rotation addresses) {
        for (int left = times; left > 0; left--) {
            RawMemory.putLong(addressField, addresses.next());
            post();
        }
    }

    public void post() {
        int error = DataPath.call(function, queue, first, rejected);
        if (error != 0) {
            throw failure(error);
        }
    }

    @Jit.Cold
    private static NativeCallException failure(int error) {
        return NativeCallException.of(
                "ibv_post_recv", Math.abs(error), "the receive queue is full, or the queue pair has failed");
    }
}
