package rdmabench.spec;

/** The service type of the queue pairs. */
public enum Transport {
    RC,
    UC,
    UD,
    XRC,
    /** Whole Ethernet frames. */
    RAW_PACKET;

    public boolean isReliable() {
        return this == RC || this == XRC;
    }

    public boolean supports(Operation operation) {
        return isReliable() || operation.isSend() || (this == UC && operation.isWrite());
    }

    /** perftest's name. */
    @Override
    public String toString() {
        return this == RAW_PACKET ? "RawEth" : name();
    }
}
