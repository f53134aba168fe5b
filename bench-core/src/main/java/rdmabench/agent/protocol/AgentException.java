package rdmabench.agent.protocol;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletionException;
import rdmabench.loop.CorruptDataException;
import rdmabench.os.NativeCallException;
import rdmabench.os.RunException;
import rdmabench.os.UnsupportedException;
import rdmabench.spec.InvalidSpecException;
import rdmabench.verbs.FailedCompletionException;

/** Something that an agent could not do. The message starts with the host's name. */
public final class AgentException extends RunException {
    /** Linux's ENOMEM, which is how the locked-memory limit shows. */
    private static final int NO_MEMORY_ERRNO = 12;

    private final String host;
    private final Kind kind;
    private final String reason;

    /** What went wrong. */
    public enum Kind {
        /** The agent is unreachable, has exited or is frozen. */
        LOST,
        /** Another coordinator has the port. */
        BUSY,
        /** The command exceeds a limit, comes in the wrong order, or names a port that is not offered. */
        REFUSED,
        NO_MEMORY,
        /** The adapter lacks a feature that the test needs. */
        UNSUPPORTED,
        CORRUPT_DATA,
        FAILED_COMPLETION,
        OTHER;

        /** Whether it concerns the ports under test. Otherwise it concerns the agent, and the host can take no further part. */
        public boolean concernsTheLink() {
            return this != LOST && this != BUSY && this != REFUSED;
        }
    }

    public AgentException(String host, Kind kind, String message) {
        this(host, kind, message, message);
    }

    /** For a failure that the agent reported. */
    public AgentException(String host, Answer.Failed answer) {
        this(host, answer.kind(), host + ": " + answer.message(), answer.message());
    }

    private AgentException(String host, Kind kind, String message, String reason) {
        super(message);
        this.reason = reason;
        this.host = host;
        this.kind = kind;
    }

    public static Answer.Failed toAnswer(Throwable thrown) {
        Throwable cause = thrown instanceof CompletionException ? requireNonNull(thrown.getCause()) : thrown;
        if (cause instanceof UnsupportedException e) {
            return new Answer.Failed(Kind.UNSUPPORTED, e.reason());
        }
        Kind kind = switch (cause) {
            case InvalidSpecException _ -> Kind.REFUSED;
            case PortBusyException _ -> Kind.BUSY;
            case CorruptDataException _ -> Kind.CORRUPT_DATA;
            case FailedCompletionException _ -> Kind.FAILED_COMPLETION;
            case NativeCallException e when e.errno() == NO_MEMORY_ERRNO -> Kind.NO_MEMORY;
            case RunException _ -> Kind.OTHER;
            default -> null;
        };
        return kind == null
                ? new Answer.Failed(Kind.REFUSED, "internal error: " + cause)
                : new Answer.Failed(kind, String.valueOf(cause.getMessage()));
    }

    public String host() {
        return host;
    }

    /** The message as the agent gave it. */
    public String reason() {
        return reason;
    }

    public Kind kind() {
        return kind;
    }
}
