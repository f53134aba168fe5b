package rdmabench.campaign;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import rdmabench.model.Finding;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortScope;
import rdmabench.model.RunEvent;
import rdmabench.spec.MemorySpec;

/** The hosts that a run uses. Only an interrupt ends its methods early, with a {@link RunException}. */
public interface Testbed {
    /** A host, and the ports that it offers. The inventory is empty if it was not reached. */
    record Site(String host, Optional<Inventory> inventory, List<LinkEnd> ports) {
        /** Where the user named no port and the host's server offers only some, those count as named. */
        public PortScope narrow(PortScope scope) {
            boolean offersAll =
                    ports.size() == LinkEnd.all(host, inventory.orElseThrow()).size();
            return scope.named().isEmpty() && !offersAll ? scope.only(ports) : scope;
        }
    }

    /** How the pairs of one call run. */
    enum Load {
        /** Only the probes, at the same time. A reading has a failure or nothing. */
        PROBE,
        /** At the same time, each port in one pair. */
        TOGETHER,
        /** One pair, with every chance to pass: a low figure is taken again, also on more QPs. */
        ALONE,
        /** At the same time, over one window, with many senders to one port. */
        INCAST
    }

    /** Reaches the hosts. They are in the user's order. */
    List<Site> reach();

    /** Reserves the ports, and takes the first reading of their counters. A second call starts a port's log again. */
    void watch(List<Port> ports);

    /** A pair with a host that is lost gives no reading. */
    List<Reading> write(List<DirectedPair> pairs, Load load, MemorySpec.Location memory);

    /** Why a host takes no further part, starting with its name. */
    Optional<String> loss(String host);

    /** Throws the cause if a host has been lost, for a run that needs them all. */
    default void requireAll() {}

    /** What the tests had to work around, such as RDMA CM. */
    default List<Finding> warnings() {
        return List.of();
    }

    /** Reads these ports' counters again, and hands over each event. */
    Map<Port, PortLog> readPorts(Collection<Port> ports, Consumer<RunEvent> events);
}
