package rdmabench.jmh;

import static rdmabench.spec.InvalidSpecException.requireRange;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import rdmabench.spec.Operation;
import rdmabench.verbs.SendList;

/** From the post of one request to its completion. An atomic is 8 bytes at any size. */
public class RoundTrip extends VerbsBenchmark {
    @Param({"SEND", "WRITE", "READ", "FETCH_AND_ADD"})
    public Operation opcode;

    /** At most 1 MiB. */
    @Param({"8", "4096", "65536"})
    public int bytes;

    private SendList request;

    @Override
    void prepare() {
        requireRange("bytes", bytes, 0, End.AREA_BYTES);
        request = near.prepare(opcode, bytes, 1, far);
        far.receive.post();
    }

    @Benchmark
    public void complete() {
        request.post();
        if (opcode.consumesReceive()) {
            End.await(far.arrived, 1);
            far.receive.post();
        }
        End.await(near.sent, 1);
    }
}
