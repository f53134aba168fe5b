package rdmabench.diagnosis;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.model.PciPath;
import rdmabench.model.PciSpeed;

/**
 * Judges the PCIe path of an active port. For a 400 Gb/s card that can do Gen5 x16:
 *
 * <ul>
 *   <li>Gen5 x8 in a Gen5 x16 slot trained low. It carries 226 Gb/s, which limits the wire, so it fails.
 *   <li>Gen4 x16 in a Gen4 x16 slot is in too small a slot, and fails as well.
 *   <li>Gen5 x16 below a switch whose uplink was built as Gen4 x16 passes, with a ceiling of 226 Gb/s.
 * </ul>
 */
final class PcieFindings {
    /** A slot that carries this share of the wire is big enough. */
    private static final double LEAST_SHARE = 0.8;

    /** Gen6 cards are sold for hosts whose CPUs stop at Gen5, such as GB300. */
    private static final int NEWEST_CPU_GENERATION = 5;

    private PcieFindings() {}

    static Optional<Finding> of(LinkEnd end) {
        List<PciPath.Hop> hops = end.pciLinks();
        if (hops.isEmpty()) {
            return Optional.empty();
        }
        double wire = Ceilings.wireGbps(end).orElse(0.0);
        PciPath.Hop card = hops.getFirst();
        Optional<PciPath.Hop> trainedLow = IntStream.range(0, hops.size())
                .filter(index -> trainedLow(hops, index))
                .mapToObj(hops::get)
                .min(Comparator.comparingDouble(hop -> hop.current().rawGbps()));
        double wires = trainedLow.isPresent() ? wiresOnLinkOf(end) : wire;
        if (trainedLow.filter(hop -> hop.current().payloadGbps() < wires).isPresent()) {
            return trainedLow.map(hop -> Fault.PCIE_LIMITS_LINK.on(
                    end, "the PCIe link trained low, and limits the port", evidence(hop, wires), reseat(hop)));
        }
        boolean smallSlot = card.current().rawGbps() < card.best().rawGbps() && !isAsFastAsAnyCpu(card);
        if (smallSlot && card.current().payloadGbps() * equalLinksToWire(end, card.current()) < wire) {
            Fault fault =
                    card.current().payloadGbps() < LEAST_SHARE * wire ? Fault.PCIE_LIMITS_LINK : Fault.PCIE_DOWNGRADED;
            return Optional.of(fault.on(
                    end,
                    "the PCIe slot is slower than the card, and limits the port",
                    evidence(card, wire),
                    "move the card to a faster slot, or check PCIe bifurcation in the BIOS; see lspci -vv -s "
                            + card.address()));
        }
        return trainedLow
                .map(hop -> Fault.PCIE_DOWNGRADED.on(
                        end,
                        "the PCIe link trained low, but does not limit the port",
                        evidence(hop, wires),
                        reseat(hop)))
                .or(() -> Ceilings.linkToCpu(end)
                        .filter(link -> link.payloadGbps() < wire)
                        .map(link -> Fault.PCIE_SETS_CEILING.on(
                                end,
                                "PCIe is slower than the port by design, so PCIe sets the ceiling",
                                String.format(
                                        Locale.ROOT,
                                        "%s carries about %.0f Gb/s, and the port %.0f Gb/s",
                                        link,
                                        link.payloadGbps(),
                                        wire),
                                "")));
    }

    /** Whether a link runs below what both of its ends can do. A guest sees only the card's end. */
    private static boolean trainedLow(List<PciPath.Hop> hops, int index) {
        PciPath.Hop hop = hops.get(index);
        int otherEnd = index % 2 == 0 ? index + 1 : index - 1;
        if (otherEnd == hops.size()) {
            return hop.current().rawGbps() < hop.best().rawGbps() && !isAsFastAsAnyCpu(hop);
        }
        PciSpeed other = hops.get(otherEnd).best();
        return hop.current().gigatransfers() < Math.min(hop.best().gigatransfers(), other.gigatransfers())
                || hop.current().lanes() < Math.min(hop.best().lanes(), other.lanes());
    }

    private static boolean isAsFastAsAnyCpu(PciPath.Hop hop) {
        return hop.current().generation() >= NEWEST_CPU_GENERATION
                && hop.current().lanes() == hop.best().lanes();
    }

    /** The sum of the active physical ports that share this port's PCIe link. */
    private static double wiresOnLinkOf(LinkEnd end) {
        return end.portsOfHost().stream()
                .filter(other -> other.port().isActive() && slotOf(other).equals(slotOf(end)))
                .collect(Collectors.toMap(
                        other -> Ceilings.firstOnWire(other).portName(),
                        other -> Ceilings.wireGbps(other).orElse(0.0),
                        Math::max))
                .values()
                .stream()
                .mapToDouble(Double::doubleValue)
                .sum();
    }

    /** How many PCIe links lead to this physical port. They count as one if any is faster than this one. */
    private static long equalLinksToWire(LinkEnd end, PciSpeed own) {
        List<PciPath.Hop> links = Ceilings.functionsOnWire(end)
                .flatMap(other -> other.adapter().pci().stream())
                .map(path -> path.links().getFirst())
                .distinct()
                .toList();
        return links.stream().allMatch(hop -> hop.current().equals(own)) ? Math.max(1, links.size()) : 1;
    }

    private static Optional<String> slotOf(LinkEnd end) {
        return end.pciLinks().stream().findFirst().map(hop -> PciPath.slotOf(hop.address()));
    }

    private static String evidence(PciPath.Hop hop, double wireGbps) {
        return String.format(
                Locale.ROOT,
                "%s runs at %s, about %.0f Gb/s, and can do %s; the network side needs %.0f Gb/s",
                hop.address(),
                hop.current(),
                hop.current().payloadGbps(),
                hop.best(),
                wireGbps);
    }

    private static String reseat(PciPath.Hop hop) {
        return "reseat the card and its riser, and check the slot's settings in the BIOS; see lspci -vv -s "
                + hop.address();
    }
}
