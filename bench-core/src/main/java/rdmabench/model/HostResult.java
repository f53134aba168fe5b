package rdmabench.model;

import java.util.List;
import java.util.Optional;

/**
 * A host that took part.
 *
 * @param name as the user named it
 * @param inventory empty if it could not be reached, or runs C perftest
 * @param counterChanges over the whole run
 * @param counterTotals of every port, since its driver was loaded; only {@code doctor} records them
 */
public record HostResult(
        String name,
        Optional<Inventory> inventory,
        List<CounterChange> counterChanges,
        List<CounterSnapshot> counterTotals) {
    public HostResult(String name, Optional<Inventory> inventory, List<CounterChange> counterChanges) {
        this(name, inventory, counterChanges, List.of());
    }
}
