package rdmabench.agent.protocol;

import java.util.List;
import java.util.Optional;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.Inventory;
import rdmabench.model.Latency;
import rdmabench.model.PortChoice;
import rdmabench.model.PortEvent;
import rdmabench.os.ThreadTimes;
import rdmabench.result.SteadyRun;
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
     * @param steady what this end sent in a counted run, without its ramp and drain, in a few slices
     * @param roundTripNanos each sample of a latency run, if the plan asks for them
     * @param times those of the loop's thread, over {@code elapsedNanos}
     * @param standstillNanos the longest time in which that thread ran and nothing completed
     */
    record Outcome(
            Optional<Throughput> sent,
            Optional<SteadyRun> steady,
            Optional<Latency> latency,
            List<Double> roundTripNanos,
            ThreadTimes times,
            long elapsedNanos,
            long standstillNanos)
            implements Answer {
        /** For a run that nothing disturbed, and that has one figure. */
        public static Outcome of(Throughput sent) {
            return new Outcome(
                    Optional.of(sent),
                    Optional.of(new SteadyRun(
                            List.of(sent), new SteadyRun.Span(0, sent.windowNanos()), List.of(0L, sent.messages()))),
                    Optional.empty(),
                    List.of(),
                    ThreadTimes.NONE,
                    sent.windowNanos(),
                    0);
        }

        /** The fraction of the run that the loop's thread spent waiting for a CPU. */
        public double waitedShare() {
            return times.waitedShare(elapsedNanos);
        }
    }

    /**
     * What an endless run has done since the last sample.
     *
     * @param longestStallNanos the longest that none of this end's messages completed, counting a stall under way
     * @param delayedNanos how long the loop waited for a CPU or was paused; an upper bound
     * @param longestGapNanos the longest time between two readings of the loop's count, which bounds any one delay
     */
    record Progress(
            long nanos,
            long sentMessages,
            long receivedMessages,
            long longestStallNanos,
            long delayedNanos,
            long longestGapNanos)
            implements Answer {}
}
