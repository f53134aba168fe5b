package rdmabench.model;

import java.util.List;
import java.util.Optional;

/**
 * A host that took part.
 *
 * @param name as the user named it
 * @param inventory empty if it could not be reached, or runs C perftest
 * @param counterChanges over the whole run
 */
public record HostResult(String name, Optional<Inventory> inventory, List<CounterChange> counterChanges) {}
