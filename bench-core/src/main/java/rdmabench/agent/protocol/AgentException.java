package rdmabench.agent.protocol;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletionException;
import rdmabench.loop.CorruptDataException;
import rdmabench.os.NativeCallException;
import rdmabench.os.RunException;
import rdmabench.spec.InvalidSpecException;
import rdmabench.verbs.FailedCompletionException;

/** Something that an agent could not do. The message starts with the host's name. */
public final class AgentException extends RunException {
    /** Linux's ENOMEM, which is how the locked-memory limit shows. */
    private static final int NO_MEMORY_ERRNO = 12;

    private final String host;
    private final Kind kind;

    /** What went wrong. */
    public enum Kind {
        /** It is unreachable, gone or frozen. */
        LOST,
        /** Another coordinator has the port. */
        BUSY,
        /** The command is past a limit, out of turn, or for a port that is not offered. */
        REFUSED,
        NO_MEMORY,
        CORRUPT_DATA,
        FAILED_COMPLETION,
        OTHER;

        /** Whether it is the fault of a port or a link, and not of the arrangements. */
        public boolean concernsTheLink() {
            return this != LOST && this != BUSY && this != REFUSED;
        }
    }

    public AgentException(String host, Kind kind, String message) {
        super(message);
        this.host = host;
        this.kind = kind;
    }

    public static Answer.Failed toAnswer(Throwable thrown) {
        Throwable cause = thrown instanceof CompletionException ? requireNonNull(thrown.getCause()) : thrown;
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

    public Kind kind() {
        return kind;
    }
}
