package rdmabench.document;

/** The way that the payload goes between a link's ends. For a latency or an atomic, the way that the request goes. */
public enum Flow {
    A_TO_B,
    B_TO_A,
    BOTH
}
