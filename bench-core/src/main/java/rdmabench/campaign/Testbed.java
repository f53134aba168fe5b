package rdmabench.campaign;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import rdmabench.agent.client.Link;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.RunEvent;
import rdmabench.spec.MemorySpec;

/** The hosts that a fabric test runs on. Its methods end early, with a {@link RunException}, only on an interrupt. */
public interface Testbed {
    /** A host, and the ports that it offers. The inventory is empty if it was not reached. */
    record Site(String host, Optional<Inventory> inventory, List<LinkEnd> ports) {}

    /** How the ways of one call run. */
    enum Load {
        /** At the same time, each port in one way. */
        TOGETHER,

        /** One way, with every chance to pass: a low figure is taken again, also on more queue pairs. */
        ALONE,

        /** At the same time, over one window, with many ways to one port. */
        INCAST
    }

    /** Reaches the hosts. They are in the user's order. */
    List<Site> reach();

    Link link(DirectedPair way);

    /** Reserves the ports, and takes the first reading of their counters. */
    void watch(List<Port> ports);

    /** A way with a host that is lost gives no reading. */
    List<Reading> write(List<DirectedPair> ways, Load load, MemorySpec.Location memory);

    /** Why a host takes no further part, starting with its name. */
    Optional<String> loss(String host);

    /** Reads the counters again, and hands over each event. */
    Map<Port, PortLog> readPorts(Consumer<RunEvent> events);
}
