package rdmabench.os;

/** A test that the device cannot run. It does not mean that the link is faulty. */
public final class UnsupportedException extends RunException {
    private final String reason;

    /** For a message that names no command-line option. */
    public UnsupportedException(String reason) {
        this(reason, reason);
    }

    public UnsupportedException(String message, String reason) {
        super(message);
        this.reason = reason;
    }

    /** What the device lacks. Unlike the message, it never names a perftest option. */
    public String reason() {
        return reason;
    }
}
