package rdmabench.campaign;

import java.util.List;

/** Two ports of one rail, in the direction that the payload goes. */
public record DirectedPair(Port from, Port to) {
    public DirectedPair reversed() {
        return new DirectedPair(to, from);
    }

    /** The sending end, then the receiving end. */
    public List<PortDirection> ends() {
        return List.of(new PortDirection(from, true), new PortDirection(to, false));
    }

    @Override
    public String toString() {
        return from + " -> " + to;
    }
}
