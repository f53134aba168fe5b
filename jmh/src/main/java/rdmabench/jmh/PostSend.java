package rdmabench.jmh;

import static rdmabench.spec.InvalidSpecException.require;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.TearDown;
import rdmabench.spec.Operation;
import rdmabench.verbs.SendList;

/** The time to post one 8-byte request, with the last of each list signalled. Emptying the queue is not timed. */
public class PostSend extends VerbsBenchmark {
    @Param({"SEND", "WRITE", "READ", "FETCH_AND_ADD", "COMPARE_AND_SWAP"})
    public Operation opcode;

    /** A divisor of the queue's depth, 128. */
    @Param({"1", "8", "32"})
    public int listLength;

    private SendList list;
    private int receives;

    @Override
    void prepare() {
        require(listLength > 0 && End.DEPTH % listLength == 0, "listLength must divide " + End.DEPTH);
        list = near.prepare(opcode, Long.BYTES, listLength, far);
        receives = opcode.consumesReceive() ? End.DEPTH : 0;
        far.postReceives(receives);
    }

    @Benchmark
    @OperationsPerInvocation(End.DEPTH)
    public void post() {
        for (int posted = 0; posted < End.DEPTH; posted += listLength) {
            list.post();
        }
    }

    @TearDown(Level.Invocation)
    public void drain() {
        End.await(far.arrived, receives);
        End.await(near.sent, End.DEPTH / listLength);
        far.postReceives(receives);
    }
}
