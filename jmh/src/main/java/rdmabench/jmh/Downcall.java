package rdmabench.jmh;

import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import rdmabench.bindings.rdma.ibv_context_ops;
import rdmabench.bindings.rdma.ibv_wc;
import rdmabench.verbs.DataPath;

/** Three ways to make the same call, a poll of an empty queue. The differences show the cost of a native call. */
public class Downcall extends VerbsBenchmark {
    private MemorySegment function;
    private MemorySegment queue;
    private MemorySegment entry;

    @Override
    void prepare() {
        function = MemorySegment.ofAddress(near.sendQueue.pollFunction());
        queue = MemorySegment.ofAddress(near.sendQueue.address());
        entry = ibv_wc.allocate(owned.confinedArena());
    }

    @Benchmark
    public int generatedWrapper() {
        return ibv_context_ops.poll_cq.invoke(function, queue, 1, entry);
    }

    @Benchmark
    public int relinked() {
        return DataPath.callBlocking(function.address(), queue.address(), 1, entry.address());
    }

    @Benchmark
    public int critical() {
        return DataPath.call(function.address(), queue.address(), 1, entry.address());
    }
}
