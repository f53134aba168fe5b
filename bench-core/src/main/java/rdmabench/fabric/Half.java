package rdmabench.fabric;

import java.util.List;

/** One direction of a port, which is what a cable's fault usually strikes. */
record Half(Port port, boolean sends) {
    /** One direction of all the ports of a host. */
    record OfHost(int host, boolean sends) {}

    static List<Half> both(Port port) {
        return List.of(new Half(port, true), new Half(port, false));
    }

    Way with(Port partner) {
        return sends ? new Way(port, partner) : new Way(partner, port);
    }

    /** The half of a partner that this one's traffic goes through. */
    Half facing(Port partner) {
        return new Half(partner, !sends);
    }

    OfHost ofHost() {
        return new OfHost(port.host, sends);
    }
}
