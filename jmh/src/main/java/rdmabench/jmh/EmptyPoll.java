package rdmabench.jmh;

import org.openjdk.jmh.annotations.Benchmark;

/** A poll that finds nothing. */
public class EmptyPoll extends VerbsBenchmark {
    @Benchmark
    public int poll() {
        return near.sent.poll();
    }
}
