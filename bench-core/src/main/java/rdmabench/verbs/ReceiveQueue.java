package rdmabench.verbs;

/** A QP or an SRQ, to which receives can be posted. */
public sealed interface ReceiveQueue permits QueuePair, SharedReceiveQueue {
    long address();

    /** The provider's {@code post_recv} or {@code post_srq_recv}. */
    long postReceiveFunction();
}
