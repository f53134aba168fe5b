package rdmabench.spec;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * How packets travel to the peer.
 *
 * @param trafficClass the GRH's traffic class, or the type of service of RDMA CM connections
 * @param ackTimeout the exponent in 4.096 us times a power of two
 * @param flowLabels assigned to the queue pairs in turn
 * @param multicastGroup the 16 bytes of the group that this end receives on; empty for unicast
 */
public record PathSpec(
        int serviceLevel,
        int trafficClass,
        int pkeyIndex,
        int ackTimeout,
        int retryCount,
        List<Integer> flowLabels,
        OptionalInt destinationLid,
        Optional<Gid> multicastGroup) {
    public static final PathSpec DEFAULT =
            new PathSpec(0, 0, 0, 14, 7, List.of(), OptionalInt.empty(), Optional.empty());

    public PathSpec {
        requireRange("--sl", serviceLevel, 0, 15);
        requireRange("--tclass or --tos", trafficClass, 0, 255);
        requireRange("--pkey_index", pkeyIndex, 0, 0xffff);
        requireRange("--qp-timeout", ackTimeout, 0, 31);
        requireRange("--retry_count", retryCount, 0, 7);
        flowLabels = List.copyOf(flowLabels);
        for (int label : flowLabels) {
            requireRange("--flow_label", label, 0, 0xfffff);
        }
        requireRange("--dlid", destinationLid.orElse(1), 1, 0xffff);
        require(multicastGroup.isEmpty() || multicastGroup.get().isMulticast(), "--MGID must start with 255");
    }

    public int flowLabel(int qpIndex) {
        return flowLabels.isEmpty() ? 0 : flowLabels.get(qpIndex % flowLabels.size());
    }
}
