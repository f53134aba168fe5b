package rdmabench.model;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * An RDMA device.
 *
 * @param model the name that the driver gives, such as {@code MT4129}
 * @param description the node description, which an administrator may have set to any text
 * @param systemImageGuid the same for all functions of one card
 * @param software whether the host's CPUs do its work, as for {@code rxe} and {@code siw}
 * @param localCpus in the kernel's list form
 * @param boardId the driver's {@code board_id}, or else the PCI subsystem ID
 * @param managesNvSwitches whether the card's VPD says so; only root can read the VPD
 */
public record AdapterInfo(
        String name,
        int vendorId,
        int partId,
        Optional<String> model,
        Optional<String> description,
        String firmware,
        Optional<Driver> driver,
        String nodeGuid,
        String systemImageGuid,
        boolean software,
        boolean iwarp,
        boolean virtualFunction,
        boolean supportsAtomics,
        Optional<PciPath> pci,
        OptionalInt numaNode,
        Optional<String> localCpus,
        Optional<NearestGpu> gpu,
        List<PortInfo> ports,
        Optional<String> boardId,
        Optional<Boolean> managesNvSwitches,
        Optional<QueueLimits> queueLimits) {
    /** Puts {@code mlx5_2} before {@code mlx5_10}. */
    public static final Comparator<String> NAME_ORDER = Comparator.comparing(AdapterInfo::seriesOf)
            .thenComparingInt(String::length)
            .thenComparing(Comparator.naturalOrder());

    private static final int AMAZON = 0x1d0f;

    /** A kernel module. It is from the vendor if it was built outside the distribution's kernel. */
    public record Driver(String name, Optional<String> version, Optional<Boolean> fromVendor) {}

    public Optional<PortInfo> port(int number) {
        return ports.stream().filter(port -> port.number() == number).findFirst();
    }

    /** A device's name without its number: {@code mlx5_} for {@code mlx5_10}. */
    public static String seriesOf(String name) {
        return name.replaceFirst("\\d+$", "");
    }

    /** A port as users write it: {@code mlx5_0:1}. */
    public static String portName(String device, int port) {
        return device + ":" + port;
    }

    /** Amazon's EFA is neither InfiniBand nor Ethernet. It has no subnet manager, RC or RDMA CM. */
    public boolean isEfa() {
        return vendorId == AMAZON;
    }

    /** A virtual function has a GUID of zero until an administrator sets one. */
    public static boolean isZeroGuid(String guid) {
        return guid.chars().allMatch(digit -> digit == '0' || digit == ':');
    }
}
