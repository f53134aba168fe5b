package rdmabench.inventory;

import static rdmabench.model.CounterSnapshot.CRC_ERRORS;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import rdmabench.model.CounterSnapshot;
import rdmabench.os.Sysfs;

/** Reads a port's counters from sysfs. */
public final class CounterReader {
    private CounterReader() {}

    public static CounterSnapshot read(Sysfs sysfs, String device, int port) {
        Map<String, Long> values = new TreeMap<>();
        String portPath = Sysfs.portPath(device, port);
        // cxgb4 counts for the whole device, and not for each port.
        for (String folder : List.of(
                Sysfs.devicePath(device) + "/hw_counters/", portPath + "/hw_counters/", portPath + "/counters/")) {
            for (String name : sysfs.list(folder)) {
                sysfs.readLong(folder + name).ifPresent(value -> values.put(name, value));
            }
        }
        // A virtual function's interface has the file too, and counts nothing in it.
        String function = Sysfs.devicePath(device) + "/device";
        sysfs.read(portPath + "/gid_attrs/ndevs/0")
                .filter(_ -> !sysfs.exists(function + "/physfn"))
                // A bond's interface counts for all of its members.
                .map(net -> sysfs.exists("sys/class/net/" + net + "/bonding")
                        ? "sys/class/net/" + net
                        : function + "/net/" + net)
                .ifPresent(folder -> sysfs.readLong(folder + "/statistics/" + CRC_ERRORS)
                        .ifPresent(value -> values.put(CRC_ERRORS, value)));
        // This one is a setting: how long the driver caches the others.
        values.remove("lifespan");
        return new CounterSnapshot(device, port, values);
    }
}
