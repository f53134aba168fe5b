package rdmabench.verbs;

/** Something that takes receives. */
public sealed interface ReceiveQueue permits QueuePair, SharedReceiveQueue {
    long address();

    /** The provider's {@code post_recv} or {@code post_srq_recv}. */
    long postReceiveFunction();
}
