package rdmabench.verbs;

import java.lang.foreign.Arena;
import rdmabench.bindings.rdma.ibv_wc;
import rdmabench.bindings.rdma.rdma_h;
import rdmabench.os.Jit;
import rdmabench.os.Pages;
import rdmabench.os.RawMemory;
import rdmabench.os.RunException;

/** Polls one CQ and reads its CQEs in place, without allocating. The arena and the CQ must outlive this object. */
@Jit.Inlined
public final class Completions {
    private static final long ENTRY_BYTES = ibv_wc.sizeof();
    private static final long ID = ibv_wc.wr_id$offset();
    private static final long STATUS = ibv_wc.status$offset();
    private static final long BYTES = ibv_wc.byte_len$offset();
    private static final long FLAGS = ibv_wc.wc_flags$offset();
    private static final int SUCCESS = rdma_h.IBV_WC_SUCCESS();
    private static final int WITH_IMMEDIATE = rdma_h.IBV_WC_WITH_IMM();

    private final long function;
    private final long queue;
    private final int batch;
    private final long entries;

    Completions(Arena arena, long function, long queue, int batch) {
        this.function = function;
        this.queue = queue;
        this.batch = batch;
        this.entries =
                arena.allocate(batch * ENTRY_BYTES, Pages.CACHE_LINE_BYTES).address();
    }

    public static Completions of(Arena arena, CompletionQueue queue, int batch) {
        return new Completions(arena, queue.pollFunction(), queue.address(), batch);
    }

    /** For warming up: every poll finds the same {@code count} successes, of no bytes and with immediate data. */
    public static Completions offWire(Arena arena, int count, long id) {
        Completions completions = new Completions(arena, DataPath.ECHO, count, count + 1);
        for (int i = 0; i < count; i++) {
            RawMemory.putLong(completions.entry(i) + ID, id);
            RawMemory.putInt(completions.entry(i) + FLAGS, WITH_IMMEDIATE);
        }
        return completions;
    }

    public int batch() {
        return batch;
    }

    /** Returns how many entries it found. They stay readable until the next poll. */
    public int poll() {
        int count = DataPath.call(function, queue, batch, entries);
        if (count < 0) {
            throw pollFailure(count);
        }
        return count;
    }

    long entry(int index) {
        return entries + index * ENTRY_BYTES;
    }

    /**
     * The id of the request that completed.
     *
     * @throws FailedCompletionException unless it succeeded
     */
    public long successfulId(int index) {
        long entry = entry(index);
        if (RawMemory.getInt(entry + STATUS) != SUCCESS) {
            throw FailedCompletionException.of(entry);
        }
        return RawMemory.getLong(entry + ID);
    }

    public int receivedBytes(int index) {
        return RawMemory.getInt(entry(index) + BYTES);
    }

    public boolean hasImmediate(int index) {
        return (RawMemory.getInt(entry(index) + FLAGS) & WITH_IMMEDIATE) != 0;
    }

    /** The queue pair that sent a datagram. */
    public int sourceQp(int index) {
        return RawMemory.getInt(entry(index) + ibv_wc.src_qp$offset());
    }

    @Jit.Cold
    private static RunException pollFailure(int result) {
        return new RunException(
                "ibv_poll_cq failed with " + result + ": the completion queue overran, or the device was reset");
    }
}
