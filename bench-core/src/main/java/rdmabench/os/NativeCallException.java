package rdmabench.os;

import rdmabench.bindings.libc.libc_h;

/** A native function that failed. */
public final class NativeCallException extends RunException {
    private final int errno;

    private NativeCallException(int errno, String message) {
        super(message);
        this.errno = errno;
    }

    public NativeCallException(String function, int errno) {
        this(errno, function + " failed with " + Errno.describe(errno));
    }

    public static NativeCallException of(String function, int errno, String likelyCause) {
        return new NativeCallException(function, errno).because(likelyCause);
    }

    public int errno() {
        return errno;
    }

    /** Whether the driver says that it does not have the feature at all. */
    public boolean isUnsupported() {
        return errno == libc_h.EOPNOTSUPP() || errno == libc_h.EPROTONOSUPPORT();
    }

    /** The same failure, with its likely cause added to the message. */
    public NativeCallException because(String likelyCause) {
        NativeCallException explained = new NativeCallException(errno, getMessage() + ": " + likelyCause);
        explained.initCause(this);
        return explained;
    }
}
