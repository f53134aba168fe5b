package rdmabench.model;

import java.util.Optional;

/**
 * A test between two ports that did not run to its end.
 *
 * @param end the end that failed first
 * @param reason as that end's agent gave it
 */
public record TestFailure(Stage stage, Cause cause, Connection connection, LinkEnd end, String reason) {
    /** How far the test had come. */
    public enum Stage {
        /** Opening the device, registering memory and creating queues. */
        SET_UP,
        CONNECTING,
        TRANSFER
    }

    /** The causes that have a finding of their own. */
    public enum Cause {
        NO_MEMORY,
        UNSUPPORTED,
        CORRUPT_DATA,
        OTHER
    }

    /** How the two ports were connected. The IP addresses are both present or both empty. */
    public record Connection(
            LinkEnd from,
            LinkEnd to,
            Optional<String> fromAddress,
            Optional<String> toAddress,
            boolean throughCm,
            int mtuBytes) {
        @Override
        public String toString() {
            return PortRef.path(from, to);
        }
    }

    /** The reason, after the name of the host that gave it. */
    public String message() {
        return end.host() + ": " + reason;
    }
}
