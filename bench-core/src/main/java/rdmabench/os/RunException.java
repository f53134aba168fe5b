package rdmabench.os;

/** A failure whose message tells a user what went wrong, so that no stack trace is needed. */
public class RunException extends RuntimeException {
    public RunException(String message) {
        super(message);
    }

    public RunException(String message, Throwable cause) {
        super(message, cause);
    }
}
