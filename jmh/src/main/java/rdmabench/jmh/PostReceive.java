package rdmabench.jmh;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.TearDown;
import rdmabench.spec.Operation;
import rdmabench.verbs.SendList;

/** The time to post one receive. The sends that consume the receives are not timed. */
public class PostReceive extends VerbsBenchmark {
    private SendList sends;

    @Override
    void prepare() {
        sends = far.prepare(Operation.SEND, 1, End.DEPTH, near);
    }

    @Benchmark
    @OperationsPerInvocation(End.DEPTH)
    public void post() {
        near.postReceives(End.DEPTH);
    }

    @TearDown(Level.Invocation)
    public void consume() {
        sends.post();
        End.await(near.arrived, End.DEPTH);
        End.await(far.sent, 1);
    }
}
