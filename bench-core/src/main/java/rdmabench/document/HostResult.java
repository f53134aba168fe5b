package rdmabench.document;

import java.util.List;
import java.util.Optional;
import rdmabench.host.CounterChange;
import rdmabench.host.Inventory;

/**
 * A host that took part.
 *
 * @param name as the user named it
 * @param inventory empty if it could not be reached, or runs C perftest
 * @param counterChanges over the whole run
 */
public record HostResult(String name, Optional<Inventory> inventory, List<CounterChange> counterChanges) {}
