package rdmabench.model;

import static rdmabench.spec.InvalidSpecException.requireRange;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import rdmabench.spec.LinkLayer;

/**
 * The class that the user wants the traffic in. An empty part is left to the fabric's default.
 *
 * @param partitionKey a P_Key's value, which each end looks up in its own table
 */
public record TrafficClass(
        OptionalInt trafficClass, OptionalInt serviceLevel, OptionalInt gidIndex, OptionalInt partitionKey) {
    public static final TrafficClass DEFAULT =
            new TrafficClass(OptionalInt.empty(), OptionalInt.empty(), OptionalInt.empty(), OptionalInt.empty());

    public TrafficClass {
        requireRange("--tclass", trafficClass.orElse(0), 0, 255);
        requireRange("--sl", serviceLevel.orElse(0), 0, 15);
        requireRange("--gid-index", gidIndex.orElse(0), 0, 255);
        requireRange("--pkey", partitionKey.orElse(1), 1, 0xffff);
    }

    /** RDMA CM takes all but a RoCE traffic class from the route, so it cannot be used when they are given. */
    public boolean suitsCm(LinkLayer layer) {
        return serviceLevel.isEmpty()
                && gidIndex.isEmpty()
                && partitionKey.isEmpty()
                && (trafficClass.isEmpty() || layer == LinkLayer.ETHERNET);
    }

    /** The slot of the wanted P_Key in a port's table, a full member's first; empty if it is not there. */
    public OptionalInt partitionIndex(PortInfo port) {
        if (partitionKey.isEmpty()) {
            return OptionalInt.of(0);
        }
        int wanted = new PortInfo.PartitionKey(0, partitionKey.getAsInt()).partition();
        return port.partitionKeys().stream()
                .filter(key -> key.partition() == wanted)
                .sorted(Comparator.comparingInt(key -> -key.value()))
                .mapToInt(PortInfo.PartitionKey::index)
                .findFirst();
    }

    @Override
    public String toString() {
        List<String> parts = new ArrayList<>();
        trafficClass.ifPresent(value -> parts.add("tclass " + value + " (DSCP " + (value >> 2) + ")"));
        serviceLevel.ifPresent(value -> parts.add("SL " + value));
        gidIndex.ifPresent(value -> parts.add("GID index " + value));
        partitionKey.ifPresent(value -> parts.add("P_Key 0x" + Integer.toHexString(value)));
        return parts.isEmpty() ? "default" : String.join(", ", parts);
    }
}
