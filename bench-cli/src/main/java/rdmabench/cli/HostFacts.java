package rdmabench.cli;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import rdmabench.diagnosis.Figures;
import rdmabench.model.AdapterInfo;
import rdmabench.model.Inventory;
import rdmabench.model.LinkRate;
import rdmabench.model.PciPath;
import rdmabench.model.PciSpeed;
import rdmabench.model.PortInfo;
import rdmabench.spec.LinkLayer;
import rdmabench.verbs.PortAttributes;

/** An inventory as named lines of text, for {@code doctor}, the reports and {@code compare}. */
public final class HostFacts {
    public static final String UNKNOWN = "unknown";

    private HostFacts() {}

    public static Map<String, String> of(Inventory inventory) {
        Inventory.Processors processors = inventory.processors();
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put("system", inventory.operatingSystem().orElse(UNKNOWN));
        facts.put("kernel", inventory.kernel().orElse(UNKNOWN));
        facts.put("CPU", processors.model().orElse(UNKNOWN));
        facts.put("governor", processors.governor().orElse(UNKNOWN));
        facts.put(
                "locked memory",
                inventory
                        .lockedMemory()
                        .map(memory -> memory.limitBytes().isEmpty()
                                ? "unlimited"
                                : memory.limitBytes().getAsLong() / 1024 + " KiB")
                        .orElse(UNKNOWN));
        return facts;
    }

    public static Map<String, String> of(AdapterInfo adapter, PortInfo port) {
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put(
                "state",
                port.state()
                        + port.physicalState().map(state -> " (" + state + ")").orElse(""));
        facts.put("link", linkOf(adapter, port));
        facts.put("rate", rateOf(port));
        facts.put("MTU", port.activeMtuBytes() + " of " + port.maxMtuBytes());
        facts.put(
                "model",
                adapter.model().map(model -> model + " ").orElse("") + "(vendor 0x"
                        + Integer.toHexString(adapter.vendorId()) + ", part " + adapter.partId()
                        + (adapter.virtualFunction() ? ", virtual function)" : ")"));
        facts.put("firmware", adapter.firmware().isBlank() ? UNKNOWN : adapter.firmware());
        facts.put("driver", adapter.driver().map(HostFacts::describe).orElse(UNKNOWN));
        facts.put(
                "PCIe",
                adapter.software()
                        ? "none (software device)"
                        : adapter.pci()
                                .filter(path -> !path.links().isEmpty())
                                .map(HostFacts::describe)
                                .orElse(UNKNOWN));
        facts.put(
                "NUMA node",
                adapter.numaNode().isPresent()
                        ? String.valueOf(adapter.numaNode().getAsInt())
                        : UNKNOWN);
        return facts;
    }

    /** Such as {@code InfiniBand} or {@code RoCE}. */
    public static String linkOf(AdapterInfo adapter, PortInfo port) {
        if (adapter.isEfa()) {
            return "EFA";
        }
        return port.linkLayer() == LinkLayer.INFINIBAND ? "InfiniBand" : adapter.iwarp() ? "iWARP" : "RoCE";
    }

    public static String rateOf(PortInfo port) {
        return port.rate().map(LinkRate::toString).orElse(port.state() == PortAttributes.State.DOWN ? "none" : UNKNOWN);
    }

    /** What names or locates a port, and so differs between hosts that are set up alike. */
    public static Map<String, String> addressesOf(AdapterInfo adapter, PortInfo port) {
        Map<String, String> facts = new LinkedHashMap<>();
        adapter.description().ifPresent(text -> facts.put("description", text));
        adapter.boardId().ifPresent(id -> facts.put("board", id));
        facts.put("node GUID", adapter.nodeGuid());
        for (PortInfo.BondMember member : port.bondMembers()) {
            facts.put(
                    "bond member " + member.name(),
                    (member.up() ? "up" : "down")
                            + (member.gbps().isPresent()
                                    ? ", " + Figures.gbps(member.gbps().getAsDouble())
                                    : ""));
        }
        if (port.linkLayer() == LinkLayer.INFINIBAND && !adapter.isEfa()) {
            facts.put("LID", String.valueOf(port.lid()));
            facts.put("subnet manager", port.subnetManagerLid() == 0 ? "none" : "LID " + port.subnetManagerLid());
            facts.put(
                    "P_Keys",
                    port.partitionKeys().isEmpty()
                            ? UNKNOWN
                            : join(port.partitionKeys(), key -> "0x" + Integer.toHexString(key.value()), ", "));
        }
        if (port.interfaces().isEmpty()) {
            facts.put("interface", "none found");
        }
        for (PortInfo.NetInterface each : port.interfaces()) {
            facts.put(
                    "interface " + each.name(),
                    "MTU "
                            + (each.mtuBytes().isPresent()
                                    ? String.valueOf(each.mtuBytes().getAsInt())
                                    : UNKNOWN)
                            + each.ipoibMode()
                                    .map(mode -> ", " + mode + " mode")
                                    .orElse("") + join(each.addresses(), address -> ", " + address, ""));
        }
        port.gids()
                .forEach(gid -> facts.put(
                        "GID " + gid.index(),
                        gid.address() + " (" + gid.kind()
                                + gid.netInterface().map(name -> ", " + name).orElse("") + ")"));
        adapter.pci()
                .filter(path -> !path.links().isEmpty())
                .ifPresent(path ->
                        facts.put("PCIe path", join(path.links(), hop -> hop.address() + " " + hop.current(), " > ")));
        adapter.gpu().ifPresent(gpu -> {
            facts.put(
                    "nearest GPU",
                    gpu.vendor() + " " + gpu.address() + ", " + gpu.distance().description());
            if (!gpu.path().isEmpty()) {
                facts.put("path to GPU", String.join(" > ", gpu.path()));
            }
        });
        return facts;
    }

    private static <T> String join(List<T> items, Function<T, String> text, String separator) {
        return items.stream().map(text).collect(Collectors.joining(separator));
    }

    private static String describe(AdapterInfo.Driver driver) {
        return driver.name()
                + driver.version().map(version -> " " + version).orElse("")
                + driver.fromVendor()
                        .map(vendor -> vendor ? " (the vendor's)" : " (the distribution's)")
                        .orElse(" (origin unknown)");
    }

    private static String describe(PciPath path) {
        PciSpeed narrowest = path.narrowest().orElseThrow().current();
        PciSpeed capable = path.links().getFirst().best();
        return narrowest + (narrowest.equals(capable) ? "" : " (the card can do " + capable + ")");
    }
}
