package rdmabench.agent.protocol;

import java.util.List;
import java.util.Optional;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.Inventory;
import rdmabench.model.Latency;
import rdmabench.model.PortChoice;
import rdmabench.model.PortEvent;
import rdmabench.result.Throughput;

/** What an agent says to a command. */
public sealed interface Answer {
    /** It has nothing to report. */
    record Done() implements Answer {}

    /** It could not carry the command out.
     *
     * @param message does not name the host, as only the coordinator knows what the user calls it */
    record Failed(AgentException.Kind kind, String message) implements Answer {}

    /**
     * The answer to a hello.
     *
     * @param hasCm whether the host has RDMA CM
     * @param offered the only device or port that may be used
     */
    record Welcome(Inventory inventory, boolean hasCm, PortChoice offered) implements Answer {}

    /** A port's counters, and its events since it was last observed. */
    record Observation(CounterSnapshot counters, List<PortEvent> events) implements Answer {}

    /**
     * One end of a test, ready to be connected.
     *
     * @param addresses empty until RDMA CM has made the queue pairs
     * @param servicePort where this end listens, or 0
     */
    record Opened(String addresses, int servicePort) implements Answer {}

    /**
     * What a run measured.
     *
     * @param roundTripNanos each sample of a counted latency run
     * @param starved whether the loop spent much of the run waiting for a processor
     */
    record Outcome(Optional<Throughput> sent, Optional<Latency> latency, List<Double> roundTripNanos, boolean starved)
            implements Answer {}

    /**
     * A stretch of an endless run.
     *
     * @param longestStallNanos the longest that none of this end's messages completed, counting a stall under way
     */
    record Progress(long nanos, long sentMessages, long receivedMessages, long longestStallNanos) implements Answer {}
}
