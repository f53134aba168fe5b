package rdmabench.fabric;

import java.util.List;

/** Two ports of one rail, in the direction that the payload goes. */
public record DirectedPair(Port from, Port to) {
    DirectedPair reversed() {
        return new DirectedPair(to, from);
    }

    List<PortDirection> halves() {
        return List.of(new PortDirection(from, true), new PortDirection(to, false));
    }

    @Override
    public String toString() {
        return from + " -> " + to;
    }
}
