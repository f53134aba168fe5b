package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.util.List;
import rdmabench.bindings.libc.libc_h;
import rdmabench.bindings.rdma.ibv_send_wr;
import rdmabench.bindings.rdma.ibv_sge;
import rdmabench.os.Jit;
import rdmabench.os.NativeCallException;
import rdmabench.os.RawMemory;

/**
 * Send requests that are laid out once, then patched and posted as often as wanted. Nothing here allocates after
 * construction. The arena and the queue pair must outlive it: for speed, nothing checks that.
 */
@Jit.Inlined
public final class SendList {
    private final long function;
    private final long queuePair;
    private final long first;
    private final long rejected;
    private final long localAddressField;
    private final long remoteAddressField;
    private final long lastIdField;
    private final long lastFlagsField;
    private final int signalledFlags;
    private final int silentFlags;

    SendList(Arena arena, long function, long queuePair, List<SendRequest> requests) {
        this.function = function;
        this.queuePair = queuePair;
        long last = requests.getLast().layOut(arena, 0);
        long next = last;
        for (int i = requests.size() - 2; i >= 0; i--) {
            next = requests.get(i).layOut(arena, next);
        }
        first = next;
        rejected = arena.allocate(Long.BYTES, Long.BYTES).address();
        localAddressField = RawMemory.getLong(first + ibv_send_wr.sg_list$offset()) + ibv_sge.addr$offset();
        // A send has no remote address, and UD keeps its address handle there. So we write it to a spare word.
        remoteAddressField = requests.getFirst().operation().isSend()
                ? rejected
                : first + ibv_send_wr.wr$offset() + ibv_send_wr.wr.rdma.remote_addr$offset();
        lastIdField = last + ibv_send_wr.wr_id$offset();
        lastFlagsField = last + ibv_send_wr.send_flags$offset();
        signalledFlags = requests.getLast().flags(true);
        silentFlags = requests.getLast().flags(false);
    }

    public static SendList of(Arena arena, QueuePair queuePair, List<SendRequest> requests) {
        return new SendList(arena, queuePair.postSendFunction(), queuePair.address(), requests);
    }

    /** For warming up: every post succeeds, and nothing reaches a device. */
    public static SendList offWire(Arena arena, List<SendRequest> requests) {
        return new SendList(arena, DataPath.ECHO, 0, requests);
    }

    /** Sets whether the last request raises a completion, and that completion's id. */
    public void signal(boolean signalled, long id) {
        RawMemory.putLong(lastIdField, id);
        RawMemory.putInt(lastFlagsField, signalled ? signalledFlags : silentFlags);
    }

    /** Points the first request at other local bytes. */
    public void takeFrom(long address) {
        RawMemory.putLong(localAddressField, address);
    }

    public void post() {
        int error = DataPath.call(function, queuePair, first, rejected);
        if (error != 0) {
            throw failure(error);
        }
    }

    /** Posts the list again and again, each time with its first request pointed at the next addresses. */
    public void post(int times, Rotation local, Rotation remote) {
        // Fields would be read again after every native call.
        long provider = function;
        long queue = queuePair;
        long head = first;
        long bad = rejected;
        long localField = localAddressField;
        long remoteField = remoteAddressField;
        long step = local.step;
        long start = local.first;
        long end = local.end;
        // Rotations of one shape stay the same distance apart, so one address is enough to follow both.
        int burst = local.isShapedLike(remote) ? times : 1;
        for (int done = 0; done < times; done += burst) {
            long source = local.current;
            long distance = remote.current - source;
            for (int left = burst; left > 0; left--) {
                RawMemory.putLong(localField, source);
                RawMemory.putLong(remoteField, source + distance);
                source = Rotation.after(source, start, step, end);
                int error = DataPath.call(provider, queue, head, bad);
                if (error != 0) {
                    throw failure(error);
                }
            }
            local.current = source;
            remote.current = burst == 1
                    ? Rotation.after(remote.current, remote.first, remote.step, remote.end)
                    : source + distance;
        }
    }

    @Jit.Cold
    private static NativeCallException failure(int error) {
        return NativeCallException.of(
                "ibv_post_send",
                Math.abs(error),
                Math.abs(error) == libc_h.ENOMEM()
                        ? "the send queue is full"
                        : "the device does not support this request, or the queue pair has failed");
    }
}
