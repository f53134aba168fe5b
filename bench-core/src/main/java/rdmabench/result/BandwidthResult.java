package rdmabench.result;

import java.util.Optional;

/**
 * One end's view of a bandwidth run.
 *
 * @param sent the requests that this end completed; empty if it posts none
 * @param received the receives that it completed; empty if it posts none
 * @param verifiedMessages how many messages it compared with what was sent, in and outside the window
 * @param steady empty unless the test has {@code Recording.STEADY_STATE}: {@code Recording.peak()} does not turn it on
 */
public record BandwidthResult(
        Optional<Throughput> sent, Optional<Throughput> received, long verifiedMessages, Optional<SteadyRun> steady) {
    public BandwidthResult(Optional<Throughput> sent, Optional<Throughput> received, long verifiedMessages) {
        this(sent, received, verifiedMessages, Optional.empty());
    }
}
