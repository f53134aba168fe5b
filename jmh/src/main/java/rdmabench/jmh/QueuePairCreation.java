package rdmabench.jmh;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import rdmabench.verbs.QueuePairConfig;

/** The time to create an RC QP and destroy it. */
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class QueuePairCreation extends VerbsBenchmark {
    @Benchmark
    public void createAndDestroy() {
        near.domain
                .createQueuePair(QueuePairConfig.reliable(near.sendQueue, near.sendQueue, End.DEPTH))
                .close();
    }
}
