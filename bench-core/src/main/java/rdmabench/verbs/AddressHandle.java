package rdmabench.verbs;

/** An address handle: the destination of UD sends. */
public final class AddressHandle extends Handle {
    AddressHandle(long address) {
        super(address);
    }

    @Override
    void destroy() {
        Verb.IBV_DESTROY_AH.call(address());
    }
}
