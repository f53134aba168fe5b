package rdmabench.os;

/** How a native function reports failure. Each function's man page says which one it follows. */
public enum Convention {
    /** A null pointer, with the cause in {@code errno}. */
    NULL_AND_ERRNO,
    /** A negative {@code int}, with the cause in {@code errno}. */
    NEGATIVE_AND_ERRNO,
    /** A pointer of -1, with the cause in {@code errno}. */
    MAP_FAILED_AND_ERRNO,
    /** The error number itself as an {@code int}. Some providers return -1 and set {@code errno} instead. */
    ERROR_NUMBER,
    NEVER_FAILS
}
