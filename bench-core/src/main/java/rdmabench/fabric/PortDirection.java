package rdmabench.fabric;

import java.util.List;

/** One direction of a port, which is what a cable's fault usually strikes. */
record PortDirection(Port port, boolean sends) {
    /** One direction of all the ports of a host. */
    record OfHost(int host, boolean sends) {}

    static List<PortDirection> both(Port port) {
        return List.of(new PortDirection(port, true), new PortDirection(port, false));
    }

    DirectedPair with(Port partner) {
        return sends ? new DirectedPair(port, partner) : new DirectedPair(partner, port);
    }

    /** The half of a partner that this one's traffic goes through. */
    PortDirection facing(Port partner) {
        return new PortDirection(partner, !sends);
    }

    OfHost ofHost() {
        return new OfHost(port.host, sends);
    }
}
