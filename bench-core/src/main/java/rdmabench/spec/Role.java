package rdmabench.spec;

/** Which end of a test this is: perftest's client and server, before {@code --reversed} swaps them. */
public enum Role {
    INITIATOR,
    RESPONDER;

    public Role opposite() {
        return this == INITIATOR ? RESPONDER : INITIATOR;
    }
}
