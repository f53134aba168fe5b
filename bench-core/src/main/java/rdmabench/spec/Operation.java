package rdmabench.spec;

/** What each work request does. */
public enum Operation {
    SEND,
    SEND_WITH_IMMEDIATE,
    WRITE,
    WRITE_WITH_IMMEDIATE,
    READ,
    FETCH_AND_ADD,
    COMPARE_AND_SWAP;

    public boolean isSend() {
        return this == SEND || this == SEND_WITH_IMMEDIATE;
    }

    public boolean isWrite() {
        return this == WRITE || this == WRITE_WITH_IMMEDIATE;
    }

    public boolean isAtomic() {
        return this == FETCH_AND_ADD || this == COMPARE_AND_SWAP;
    }

    /** Whether data comes back to the side that posts. */
    public boolean fetches() {
        return this == READ || isAtomic();
    }

    public boolean hasImmediate() {
        return this == SEND_WITH_IMMEDIATE || this == WRITE_WITH_IMMEDIATE;
    }

    /** Whether each message uses up a receive that the peer has posted. */
    public boolean consumesReceive() {
        return isSend() || hasImmediate();
    }
}
