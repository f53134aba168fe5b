package rdmabench.diagnosis;

import java.util.OptionalDouble;
import rdmabench.model.CounterSnapshot;

/** What error-free traffic says about a link's bit error rate. */
public final class BitErrors {
    private static final double CONFIDENCE = 0.95;

    private BitErrors() {}

    /** The rate is under this, with 95% confidence. 3e12 bits without an error show 1e-12. */
    public static OptionalDouble boundAfter(long cleanBytes) {
        return cleanBytes > 0
                ? OptionalDouble.of(-Math.log(1 - CONFIDENCE) / (cleanBytes * 8.0))
                : OptionalDouble.empty();
    }

    /**
     * The bound for the traffic that a port received between two snapshots. Retransmission hides errors from the
     * payload, so it is empty unless the port has error counters and they did not rise.
     */
    public static OptionalDouble bound(CounterSnapshot before, CounterSnapshot after, long receivedBytes) {
        return CounterFindings.showsCleanLink(before, after) ? boundAfter(receivedBytes) : OptionalDouble.empty();
    }
}
