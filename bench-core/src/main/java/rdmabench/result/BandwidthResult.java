package rdmabench.result;

import java.util.List;
import java.util.Optional;

/**
 * One end's view of a bandwidth run.
 *
 * @param sent the requests that this end completed; empty if it posts none
 * @param received the receives that it completed; empty if it posts none
 * @param verifiedMessages how many messages it compared with what was sent, in and outside the window
 * @param steadySamples the sender's counted run without its ramp and drain, as 1 to 9 consecutive slices. Their total
 *     messages over their total time is the steady rate. A run with no steady part gives one slice, equal to
 *     {@code sent}; let each QP send at least 16 messages, and for reads four times its outstanding requests. Empty unless the test has
 *     {@code Recording.STEADY_STATE}: {@code Recording.peak()} does not turn it on
 */
public record BandwidthResult(
        Optional<Throughput> sent,
        Optional<Throughput> received,
        long verifiedMessages,
        List<Throughput> steadySamples) {
    public BandwidthResult {
        steadySamples = List.copyOf(steadySamples);
    }

    public BandwidthResult(Optional<Throughput> sent, Optional<Throughput> received, long verifiedMessages) {
        this(sent, received, verifiedMessages, List.of());
    }
}
