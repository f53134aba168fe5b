package rdmabench.os;

import java.util.EnumSet;
import java.util.Set;

/** A failure whose message tells a user what went wrong, so that no stack trace is needed. */
public class RunException extends RuntimeException {
    /** A likely cause that the host's inventory can confirm. */
    public enum Suspect {
        UNREACHABLE_PEER,
        LOCKED_MEMORY
    }

    private final Set<Suspect> suspects = EnumSet.noneOf(Suspect.class);

    public RunException(String message) {
        super(message);
    }

    public RunException(String message, Throwable cause) {
        super(message, cause);
    }

    /** Records a likely cause on a new exception, and returns that exception. */
    public static <E extends RunException> E suspecting(Suspect suspect, E failure) {
        ((RunException) failure).suspects.add(suspect);
        return failure;
    }

    /** Whether this failure, or one that caused it, has that likely cause. */
    public boolean suspects(Suspect suspect) {
        return suspects.contains(suspect) || (getCause() instanceof RunException cause && cause.suspects(suspect));
    }
}
