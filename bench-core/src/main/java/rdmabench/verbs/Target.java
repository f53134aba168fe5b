package rdmabench.verbs;

/** Where a request goes. */
public sealed interface Target {
    /** The receive queue at the other end of a connection. */
    Target CONNECTED = new Memory(0, 0, 0);

    /**
     * The peer's memory.
     *
     * @param xrcQueue the number of the peer's shared receive queue, for XRC only
     */
    record Memory(long address, int key, int xrcQueue) implements Target {}

    /** A datagram queue pair. */
    record Datagram(AddressHandle route, int qpNumber, int qkey) implements Target {}
}
