package rdmabench.campaign;

import java.util.List;

/** A port when it sends, or when it receives. A cable fault often affects only one direction. */
public record PortDirection(Port port, boolean sends) {
    /** One direction of all the ports of a host. */
    public record OfHost(int host, boolean sends) {
        public Port portIn(DirectedPair pair) {
            return sends ? pair.from() : pair.to();
        }
    }

    public static List<PortDirection> both(Port port) {
        return List.of(new PortDirection(port, true), new PortDirection(port, false));
    }

    public DirectedPair with(Port partner) {
        return sends ? new DirectedPair(port, partner) : new DirectedPair(partner, port);
    }

    public Port partnerIn(DirectedPair pair) {
        return sends ? pair.to() : pair.from();
    }

    /** The partner's receiving direction if this one sends, and its sending direction otherwise. */
    public PortDirection facing(Port partner) {
        return new PortDirection(partner, !sends);
    }

    public OfHost ofHost() {
        return new OfHost(port.host, sends);
    }
}
