package rdmabench.agent.client;

import rdmabench.agent.protocol.AgentException;
import rdmabench.os.RunException;

/** A test that failed because of a port or the link. */
public final class TrialException extends RunException {
    private final Stage stage;
    private final String reason;
    private final Link link;
    private final Link.End end;
    private final AgentException.Kind kind;

    /** How far a test had come. */
    public enum Stage {
        /** Opening the device, registering memory and making queues. */
        SET_UP,
        CONNECTING,
        TRANSFER
    }

    TrialException(Stage stage, Link link, Link.End end, AgentException cause) {
        super(String.valueOf(cause.getMessage()), cause);
        this.stage = stage;
        this.link = link;
        this.end = end;
        this.kind = cause.kind();
        this.reason = cause.reason();
    }

    /** The agent's message, without its host's name. */
    public String reason() {
        return reason;
    }

    public Stage stage() {
        return stage;
    }

    /** The way that the test ran. */
    public Link link() {
        return link;
    }

    /** The end that failed first. */
    public Link.End end() {
        return end;
    }

    public AgentException.Kind kind() {
        return kind;
    }
}
