package rdmabench.model;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import rdmabench.spec.LinkLayer;
import rdmabench.verbs.PortAttributes;

/**
 * A port of an adapter.
 *
 * @param physicalState the kernel's word, such as {@code LinkUp} or {@code Polling}
 * @param rate empty also while the port is down; for a bond, the sum of the members that carry traffic
 * @param gids the slots in use
 * @param partitionKeys the slots in use
 * @param interfaces the network interfaces on this port, its main one first
 * @param bondMembers empty if the port is not a bond
 */
public record PortInfo(
        int number,
        PortAttributes.State state,
        Optional<String> physicalState,
        LinkLayer linkLayer,
        Optional<LinkRate> rate,
        int activeMtuBytes,
        int maxMtuBytes,
        int lid,
        int subnetManagerLid,
        boolean requiresGrh,
        List<GidInfo> gids,
        List<PartitionKey> partitionKeys,
        List<NetInterface> interfaces,
        List<BondMember> bondMembers) {
    /**
     * One physical port of a bond.
     *
     * @param up whether it has a link that the bond can use
     * @param gbps its speed; empty while it has no link
     */
    public record BondMember(String name, boolean up, OptionalDouble gbps) {}

    /** A slot of the P_Key table. The value's top bit marks a full member. */
    public record PartitionKey(int index, int value) {
        private static final int FULL_MEMBER = 0x8000;

        public int partition() {
            return value & ~FULL_MEMBER;
        }

        /** Two limited members cannot talk to each other. */
        public boolean reaches(PartitionKey other) {
            return partition() == other.partition() && ((value | other.value) & FULL_MEMBER) != 0;
        }
    }

    /**
     * An Ethernet or IPoIB interface.
     *
     * @param addresses such as {@code 192.0.2.1/24}
     * @param arpIgnore the setting in effect, which matters when two interfaces share a subnet
     */
    public record NetInterface(
            String name,
            OptionalInt mtuBytes,
            Optional<String> ipoibMode,
            List<String> addresses,
            OptionalInt arpIgnore) {}

    public boolean isActive() {
        return state == PortAttributes.State.ACTIVE;
    }

    public Optional<GidInfo> gid(int index) {
        return gids.stream().filter(gid -> gid.index() == index).findFirst();
    }

    public boolean isBond() {
        return !bondMembers.isEmpty();
    }

    /** The data rate of one cable, for comparing ports. For a bond, it is that of the fastest member. */
    public OptionalDouble cableGbps() {
        return isBond()
                ? bondMembers.stream()
                        .flatMapToDouble(member -> member.gbps().stream())
                        .max()
                : rate.stream().mapToDouble(LinkRate::dataGbps).max();
    }
}
