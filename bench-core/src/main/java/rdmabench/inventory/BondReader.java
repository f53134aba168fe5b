package rdmabench.inventory;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import rdmabench.model.PortInfo.BondMember;
import rdmabench.os.Sysfs;

/** Reads a bond from its network interface. Verbs report only one member's speed, and nothing about a dead member. */
record BondReader(Sysfs sysfs, String bond) {
    private static final String NET = "sys/class/net/";

    /** Empty unless the device drives a whole bond. In a bond across cards, each member keeps its own RDMA device. */
    static Optional<BondReader> of(Sysfs sysfs, String device, List<String> interfaces) {
        return interfaces.stream()
                .map(name -> new BondReader(sysfs, name))
                .filter(reader -> !reader.names().isEmpty())
                .filter(reader -> reader.names().stream()
                        .flatMap(member -> sysfs.list(NET + member + "/device/infiniband").stream())
                        .allMatch(device::equals))
                .findFirst();
    }

    /** An interface with no link shows -1, or the same bits as an unsigned number. */
    static OptionalDouble gbpsOf(Sysfs sysfs, String netInterface) {
        return sysfs.readLong(NET + netInterface + "/speed").stream()
                .mapToDouble(megabits -> megabits / 1e3)
                .filter(gbps -> gbps > 0 && gbps < 1e5)
                .findFirst();
    }

    List<BondMember> members() {
        return names().stream().map(this::member).toList();
    }

    /** The sum of the members that are up. An active-backup bond sends on one member only. */
    OptionalDouble gbps() {
        return members().stream()
                .filter(BondMember::up)
                .flatMapToDouble(member -> member.gbps().stream())
                .reduce(hasMode("active-backup") ? Math::max : Double::sum);
    }

    private List<String> names() {
        return Stream.of(sysfs.read(NET + bond + "/bonding/slaves").orElse("").split(" ", -1))
                .filter(name -> !name.isEmpty())
                .toList();
    }

    private boolean hasMode(String mode) {
        return sysfs.read(NET + bond + "/bonding/mode").orElse("").startsWith(mode);
    }

    private BondMember member(String name) {
        // The kernel refuses to read the carrier of an interface that is switched off.
        boolean link = sysfs.readLong(NET + name + "/carrier").orElse(0) == 1;
        // LACP keeps a member as a backup when the switch did not put it in the group.
        boolean leftOut = hasMode("802.3ad")
                && sysfs.read(NET + name + "/bonding_slave/state").orElse("").equals("backup");
        return new BondMember(name, link && !leftOut, link ? gbpsOf(sysfs, name) : OptionalDouble.empty());
    }
}
