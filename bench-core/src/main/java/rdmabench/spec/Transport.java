package rdmabench.spec;

/** The service type of the queue pairs. */
public enum Transport {
    RC,
    UC,
    UD,
    XRC;

    public boolean isReliable() {
        return this == RC || this == XRC;
    }

    public boolean supports(Operation operation) {
        return isReliable() || operation.isSend() || (this == UC && operation.isWrite());
    }
}
