package rdmabench.jmh;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import rdmabench.spec.Operation;
import rdmabench.verbs.SendList;

/** The time for each completion, with its status checked, when every poll finds a whole batch. */
public class FullPoll extends VerbsBenchmark {
    private SendList sends;

    @Override
    void prepare() {
        sends = far.prepare(Operation.SEND, 0, End.DEPTH, near);
    }

    /** The last send completes only once all of them have been received. */
    @Setup(Level.Invocation)
    public void fill() {
        near.postReceives(End.DEPTH);
        sends.post();
        End.await(far.sent, 1);
    }

    @Benchmark
    @OperationsPerInvocation(End.DEPTH)
    public void poll() {
        End.await(near.arrived, End.DEPTH);
    }
}
