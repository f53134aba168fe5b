package rdmabench.host;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import rdmabench.os.Sysfs;

/**
 * A port's counters at one moment. One that is missing is unknown.
 *
 * @param values by file name, from both {@code counters} and {@code hw_counters}, and the interface's CRC errors
 */
public record CounterSnapshot(String device, int port, Map<String, Long> values) {
    /** The network interface's, as the RDMA counters of an Ethernet port may not see damage on the cable. */
    static final String CRC_ERRORS = "rx_crc_errors";

    public static CounterSnapshot read(Sysfs sysfs, String device, int port) {
        Map<String, Long> values = new TreeMap<>();
        for (String kind : List.of("/hw_counters/", "/counters/")) {
            String folder = Sysfs.portPath(device, port) + kind;
            for (String name : sysfs.list(folder)) {
                sysfs.readLong(folder + name).ifPresent(value -> values.put(name, value));
            }
        }
        // A virtual function's interface has the file too, and counts nothing in it.
        String function = Sysfs.devicePath(device) + "/device";
        sysfs.read(Sysfs.portPath(device, port) + "/gid_attrs/ndevs/0")
                .filter(_ -> !sysfs.exists(function + "/physfn"))
                .ifPresent(net -> sysfs.readLong(function + "/net/" + net + "/statistics/" + CRC_ERRORS)
                        .ifPresent(value -> values.put(CRC_ERRORS, value)));
        // This one is a setting: how long the driver caches the others.
        values.remove("lifespan");
        return new CounterSnapshot(device, port, values);
    }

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
