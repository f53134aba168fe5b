package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import rdmabench.bindings.rdma.ibv_sge;

/** Registered local memory that one request reads or fills. */
public record Span(long address, int bytes, int key) {
    /** No memory, for a send or write of zero bytes. */
    public static final Span NONE = new Span(0, 0, 0);

    /** Lays out a scatter entry, and returns its address. */
    long layOut(Arena arena) {
        MemorySegment entry = ibv_sge.allocate(arena);
        ibv_sge.addr(entry, address);
        ibv_sge.length(entry, bytes);
        ibv_sge.lkey(entry, key);
        return entry.address();
    }
}
