package rdmabench.jmh;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import rdmabench.memory.Buffer;
import rdmabench.spec.MemorySpec;

/** The time to register resident memory and deregister it. */
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class Registration extends VerbsBenchmark {
    @Param({"4096", "1048576", "67108864"})
    public long bytes;

    private Buffer buffer;

    @Override
    void prepare() {
        buffer = owned.push(Buffer.allocate(new MemorySpec.HostPages(), bytes));
    }

    @Benchmark
    public void registerAndRelease() {
        buffer.register(near.domain, End.ALL_RIGHTS).close();
    }
}
