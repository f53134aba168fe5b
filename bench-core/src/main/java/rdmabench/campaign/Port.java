package rdmabench.campaign;

import rdmabench.model.LinkEnd;
import rdmabench.model.PortRef;

/** A port under test. There is one object for each, and it is compared by identity. */
public final class Port {
    public final int host;
    public final String rail;
    private final LinkEnd end;

    /** {@code host} is its host's place in the user's list. */
    public Port(int host, String rail, LinkEnd end) {
        this.host = host;
        this.rail = rail;
        this.end = end;
    }

    public LinkEnd end() {
        return end;
    }

    public PortRef ref() {
        return PortRef.of(end);
    }

    @Override
    public String toString() {
        return ref().toString();
    }
}
