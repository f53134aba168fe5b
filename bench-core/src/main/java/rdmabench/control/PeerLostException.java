package rdmabench.control;

import rdmabench.os.Deadline;
import rdmabench.os.RunException;

/** The other end has gone away, or stopped answering. */
public final class PeerLostException extends RunException {
    public PeerLostException(String message) {
        super(message);
    }

    public static PeerLostException closed() {
        return new PeerLostException(
                "the peer closed the control connection: it failed or was stopped, and its own output says why");
    }

    static PeerLostException unreachable() {
        return new PeerLostException(
                "the control connection stopped answering: the link is cut, or the peer's host is down");
    }

    static PeerLostException silent(Deadline deadline) {
        return new PeerLostException("the peer did not answer within " + deadline
                + ": it is frozen, the link is cut, or it was given other options");
    }
}
