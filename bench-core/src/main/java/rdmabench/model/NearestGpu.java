package rdmabench.model;

import java.util.List;
import java.util.Optional;

/**
 * The GPU with the shortest PCIe path to an adapter.
 *
 * @param path the bridges between them, from the adapter's side
 * @param redirecting those of the bridges whose ACS sends peer traffic up to the CPU; only root can read that
 * @param narrowestLink of the PCIe links between the adapter and the GPU
 */
public record NearestGpu(
        String address,
        String vendor,
        Distance distance,
        List<String> path,
        Optional<List<String>> redirecting,
        Optional<PciSpeed> narrowestLink) {
    /** The values of {@code vendor}, as the document has them. */
    public static final String NVIDIA = "NVIDIA";

    public static final String AMD = "AMD";

    /** What traffic between the two must cross, nearest first. */
    public enum Distance {
        SWITCH("on the same PCIe switch"),
        HOST_BRIDGE("across the CPU's host bridge"),
        NUMA_NODE("under another host bridge"),
        SOCKETS("on another NUMA node"),
        /** A virtual machine does not see the real PCIe switches. */
        UNKNOWN("at an unknown distance");

        private final String description;

        Distance(String description) {
            this.description = description;
        }

        public String description() {
            return description;
        }
    }
}
