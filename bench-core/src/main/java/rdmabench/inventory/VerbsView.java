package rdmabench.inventory;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import rdmabench.model.PortInfo;
import rdmabench.os.NativeCallException;
import rdmabench.verbs.Device;
import rdmabench.verbs.DeviceAttributes;
import rdmabench.verbs.GidEntry;
import rdmabench.verbs.PortAttributes;

/** What libibverbs says of a device. The rest of its inventory comes from sysfs. */
record VerbsView(String name, boolean iwarp, DeviceAttributes attributes, List<Port> ports) {
    record Port(
            int number, PortAttributes attributes, List<GidEntry> gids, List<PortInfo.PartitionKey> partitionKeys) {}

    static VerbsView read(String name) {
        try (Device device = Device.open(name)) {
            DeviceAttributes attributes = device.attributes();
            List<Port> ports = new ArrayList<>();
            for (int number = 1; number <= attributes.ports(); number++) {
                PortAttributes port = device.port(number);
                ports.add(new Port(number, port, device.gids(number), partitionKeys(device, number, port)));
            }
            return new VerbsView(name, device.isIwarp(), attributes, ports);
        }
    }

    private static List<PortInfo.PartitionKey> partitionKeys(Device device, int number, PortAttributes port) {
        try {
            return IntStream.range(0, port.pkeyTableLength())
                    .mapToObj(index -> new PortInfo.PartitionKey(index, device.pkey(number, index)))
                    .filter(key -> key.partition() != 0)
                    .toList();
        } catch (NativeCallException e) {
            // libibverbs reads the table from sysfs, which a container may hide.
            return List.of();
        }
    }
}
