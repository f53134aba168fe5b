package rdmabench.model;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import rdmabench.spec.LinkLayer;
import rdmabench.verbs.PortAttributes;

/**
 * A port of an adapter.
 *
 * @param physicalState the kernel's word, such as {@code LinkUp} or {@code Polling}
 * @param rate empty also while the port is down
 * @param gids the slots in use
 * @param partitionKeys the slots in use
 * @param interfaces the network interfaces on this port, its main one first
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
        List<NetInterface> interfaces) {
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
}
