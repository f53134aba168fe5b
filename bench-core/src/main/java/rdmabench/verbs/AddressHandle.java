package rdmabench.verbs;

/** The route that datagrams take. */
public final class AddressHandle extends Handle {
    AddressHandle(long address) {
        super(address);
    }

    @Override
    void destroy() {
        Verb.IBV_DESTROY_AH.call(address());
    }
}
