package rdmabench.endpoint;

import java.time.Duration;
import rdmabench.control.PeerState;
import rdmabench.result.BandwidthResult;

/** What a run needs from its caller. All but {@link #ready} are called on the watchdog thread, while the loops run. */
public interface Oversight {
    /** For a peer that is ready and passive, such as an endpoint of this thread that is only written to. */
    Oversight NONE = new Oversight() {
        @Override
        public void ready() {}

        @Override
        public PeerState peerState() {
            return PeerState.SILENT;
        }
    };

    /** Called when the receives are posted and the loop is compiled. The loops start the moment that it returns. */
    void ready();

    PeerState peerState();

    /** Ends an endless run normally, and makes any other fail. */
    default boolean stopRequested() {
        return false;
    }

    /** Whether the first message may take any time, because nothing else says when the peer starts. */
    default boolean waitsForPeerToStart() {
        return false;
    }

    /** The longest that the peer's own pacing may keep it silent. */
    default Duration peerPause() {
        return Duration.ZERO;
    }

    /** Takes each interval of an endless run. */
    default void interval(BandwidthResult result) {}

    /** Called about twenty times a second, until the loops end. */
    default void tick() {}

    /**
     * Takes how many messages had been sent and received at a time of {@link System#nanoTime}, up to twenty times a
     * second. Two of these give a true rate, however late they are delivered.
     */
    default void timedCount(long nanos, long messages) {}

    /** Takes the messages sent and received so far, about twenty times a second. The count may lag, so it gives no exact rate. */
    default void progress(long messages) {}

    /**
     * Takes the length so far of a stall: a time in which this end's loop was running and nothing completed. It is
     * called about twenty times a second during the stall. The length can be up to 0.15 s too short. Time in which the
     * loop's thread did not run is left out. In two-way traffic, it is the longer of the two directions. A rate limit,
     * or a peer whose own thread does not run, also causes stalls.
     */
    default void standstill(long nanos) {}
}
