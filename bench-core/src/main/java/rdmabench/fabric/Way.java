package rdmabench.fabric;

import java.util.List;

/** Two ports of one rail, in the direction that the payload goes. */
public record Way(Port from, Port to) {
    Way reversed() {
        return new Way(to, from);
    }

    List<Half> halves() {
        return List.of(new Half(from, true), new Half(to, false));
    }

    @Override
    public String toString() {
        return from + " -> " + to;
    }
}
