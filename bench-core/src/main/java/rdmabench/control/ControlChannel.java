package rdmabench.control;

import rdmabench.os.Deadline;
import rdmabench.os.Resource;

/** Carries short messages between two ends that take turns. One thread at a time may use it. */
public interface ControlChannel extends Resource {
    int MAX_MESSAGE_BYTES = 512;

    void send(byte[] message, Deadline deadline);

    /**
     * Waits for at least {@code minBytes}, and returns what has come of one message, up to {@code maxBytes}.
     *
     * @throws PeerLostException if the peer goes away, or the deadline passes
     */
    byte[] receive(int minBytes, int maxBytes, Deadline deadline);

    /**
     * Looks without waiting.
     *
     * @throws PeerLostException if the link to the peer is cut
     */
    PeerState peerState();

    /** Says that this end has finished, and waits until the peer has too, at most until the deadline. */
    void finish(Deadline deadline);

    /** Whether the peer is known to be on this host. */
    default boolean isWithinHost() {
        return false;
    }

    /** For waits elsewhere, which should end with the peer. */
    default void requirePeer() {
        if (peerState() == PeerState.GONE) {
            throw PeerLostException.closed();
        }
    }
}
