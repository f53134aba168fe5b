package rdmabench.model;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The PCIe path from an adapter to the CPU.
 *
 * @param links those that could be read, the adapter's own first. Each link appears twice: its lower end, then the bridge above
 * @param iommu the type of its IOMMU group, such as {@code identity} or {@code DMA-FQ}; empty also with no IOMMU
 */
public record PciPath(String address, List<Hop> links, Optional<String> iommu) {
    /**
     * The PCIe link of the adapter, or of a bridge above it.
     *
     * @param best what that device is capable of
     */
    public record Hop(String address, PciSpeed current, PciSpeed best) {}

    public Optional<Hop> narrowest() {
        return links.stream()
                .min(Comparator.comparingDouble(hop -> hop.current().rawGbps()));
    }

    /** The address without its function number. Functions in one slot share a PCIe link. */
    public static String slotOf(String address) {
        int dot = address.lastIndexOf('.');
        return dot < 0 ? address : address.substring(0, dot);
    }
}
