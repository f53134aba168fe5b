package rdmabench.diagnosis;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.model.NearestGpu;
import rdmabench.model.PciPath;

/** What would stop or slow traffic between an adapter and its nearest GPU. Ports of a slower, secondary network carry none. */
public final class GpuFindings {
    private GpuFindings() {}

    public static List<Finding> of(LinkEnd end) {
        if (end.adapter().gpu().isEmpty() || !end.port().isActive() || PortRoles.isSecondary(end)) {
            return List.of();
        }
        NearestGpu gpu = end.adapter().gpu().get();
        List<Finding> findings = new ArrayList<>();
        if (gpu.vendor().equals(NearestGpu.NVIDIA)
                && end.inventory().peerMemory().equals(Optional.of(false))) {
            findings.add(Fault.NO_PEER_MEMORY.on(
                    end.host(),
                    Optional.empty(),
                    "GPU memory can be registered only through dma-buf",
                    "the nvidia_peermem module is not loaded",
                    "modprobe nvidia_peermem, or use dma-buf, which needs Linux 5.12 and NVIDIA's open kernel module"));
        }
        if (gpu.distance() == NearestGpu.Distance.UNKNOWN) {
            findings.add(Fault.EVIDENCE_UNKNOWN.on(
                    end.host(),
                    Optional.empty(),
                    "unknown: GPU distance",
                    "a virtual machine does not see the real PCIe switches",
                    ""));
        } else if (gpu.distance() != NearestGpu.Distance.SWITCH) {
            Finding distant = Fault.DISTANT_GPU.on(
                    end,
                    "no GPU shares a PCIe switch with this adapter",
                    "the nearest, " + gpu.address() + ", is " + gpu.distance().description(),
                    "for GPU memory, use the adapter on the GPU's own switch");
            findings.add(
                    gpu.distance() == NearestGpu.Distance.SOCKETS
                            ? distant
                            : distant.withSeverity(Finding.Severity.INFO));
        } else if (gpu.redirecting().isEmpty()) {
            findings.add(Fault.EVIDENCE_UNKNOWN.on(
                    end.host(),
                    Optional.empty(),
                    "unknown: PCIe ACS",
                    "only root can read the bridges' settings",
                    "run this as root"));
        } else if (!gpu.redirecting().get().isEmpty()) {
            findings.add(Fault.ACS_REDIRECT.on(
                    end,
                    "ACS sends traffic to the GPU through the CPU",
                    "redirection is on at "
                            + String.join(", ", gpu.redirecting().get()) + ", on the way to " + gpu.address(),
                    "on bare metal, consider setpci -s "
                            + gpu.redirecting().get().getFirst()
                            + " ECAP_ACS+6.w=0000 for each; it weakens isolation between devices"));
        }
        iommuTranslation(end).ifPresent(findings::add);
        return findings;
    }

    private static Optional<Finding> iommuTranslation(LinkEnd end) {
        return end.adapter()
                .pci()
                .flatMap(PciPath::iommu)
                .filter(type -> type.startsWith("DMA"))
                .map(
                        type -> Fault.IOMMU_TRANSLATION.on(
                                end,
                                "the IOMMU translates this adapter's addresses, which can slow or break access to GPU memory",
                                "its IOMMU group's type is " + type,
                                "on bare metal, consider iommu=pt on the kernel's command line; it weakens isolation between devices"));
    }
}
