package rdmabench.os;

import java.util.BitSet;
import java.util.OptionalInt;

/** Processors, cores and NUMA nodes. */
public record Topology(Sysfs sysfs) {
    private static final String NODES = "sys/devices/system/node/";

    public OptionalInt nodeOfDevice(String device) {
        long node =
                sysfs.readLong(Sysfs.devicePath(device) + "/device/numa_node").orElse(-1);
        return node < 0 ? OptionalInt.empty() : OptionalInt.of((int) node);
    }

    /** Empty where there is no such node. */
    public BitSet cpusOfNode(int node) {
        return list(NODES + "node" + node + "/cpulist");
    }

    public OptionalInt nodeOfCpu(int cpu) {
        BitSet nodes = list(NODES + "online");
        for (int node = nodes.nextSetBit(0); node >= 0; node = nodes.nextSetBit(node + 1)) {
            if (cpusOfNode(node).get(cpu)) {
                return OptionalInt.of(node);
            }
        }
        return OptionalInt.empty();
    }

    /** The hardware threads of the core that this CPU belongs to. */
    public BitSet siblings(int cpu) {
        return list("sys/devices/system/cpu/cpu" + cpu + "/topology/thread_siblings_list");
    }

    private BitSet list(String path) {
        return Affinity.parseList(sysfs.read(path).orElse(""));
    }
}
