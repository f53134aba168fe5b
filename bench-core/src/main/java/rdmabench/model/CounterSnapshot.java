package rdmabench.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A port's counters at one moment. One that is missing is unknown.
 *
 * @param values by file name, from both {@code counters} and {@code hw_counters}, and the interface's CRC errors
 */
public record CounterSnapshot(String device, int port, Map<String, Long> values) {
    /** The network interface's, as the RDMA counters of an Ethernet port may not see damage on the cable. */
    public static final String CRC_ERRORS = "rx_crc_errors";

    /** The counters that both snapshots have and that moved, by name. */
    public List<CounterChange> changesSince(CounterSnapshot earlier) {
        List<CounterChange> changes = new ArrayList<>();
        new TreeMap<>(values).forEach((name, after) -> {
            Long before = earlier.values.get(name);
            if (before != null && !before.equals(after)) {
                changes.add(new CounterChange(AdapterInfo.portName(device, port), name, before, after));
            }
        });
        return changes;
    }
}
