package rdmabench.control;

/** What a control channel shows of the other end. */
public enum PeerState {
    SILENT,
    /** It has sent a message, and waits for the answer. */
    WAITING,
    GONE
}
