package rdmabench.fabric;

import java.util.List;

/** A port when it sends, or when it receives. A cable fault often affects only one direction. */
record PortDirection(Port port, boolean sends) {
    /** One direction of all the ports of a host. */
    record OfHost(int host, boolean sends) {
 Port portIn(DirectedPair pair) { return sends ? pair.from() : pair.to(); } }

    static List<PortDirection> both(Port port) {
        return List.of(new PortDirection(port, true), new PortDirection(port, false));
    }

    DirectedPair with(Port partner) {
        return sends ? new DirectedPair(port, partner) : new DirectedPair(partner, port);
    }

    Port partnerIn(DirectedPair pair) { return sends ? pair.to() : pair.from(); }

/** The partner's receiving direction if this one sends, and its sending direction otherwise. */
    PortDirection facing(Port partner) {
        return new PortDirection(partner, !sends);
    }

    OfHost ofHost() {
        return new OfHost(port.host, sends);
    }
}
