package rdmabench.inventory;

import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rdmabench.model.AdapterInfo;
import rdmabench.model.GidInfo;
import rdmabench.model.LinkRate;
import rdmabench.model.PortInfo;
import rdmabench.model.QueueLimits;
import rdmabench.os.IpAddresses;
import rdmabench.os.Sysfs;
import rdmabench.os.Topology;
import rdmabench.spec.LinkLayer;
import rdmabench.verbs.DeviceAttributes;
import rdmabench.verbs.GidEntry;
import rdmabench.verbs.PortAttributes;

/** Joins what verbs and sysfs know of one device. */
record AdapterReader(Sysfs sysfs, PciTree pci, VerbsView view) {
    /** The vendor numbers of {@code rxe} and {@code siw}. */
    private static final Set<Integer> SOFTWARE_VENDORS = Set.of(0xffffff, 0x626d74);

    private static final List<String> PHYSICAL_STATES = List.of(
            "Sleep", "Polling", "Disabled", "PortConfigurationTraining", "LinkUp", "LinkErrorRecovery", "Phy Test");

    AdapterInfo read() {
        DeviceAttributes attributes = view.attributes();
        String folder = Sysfs.devicePath(view.name());
        boolean software = SOFTWARE_VENDORS.contains(attributes.vendorId()) || sysfs.exists(folder + "/parent");
        Optional<String> function = software ? Optional.empty() : sysfs.resolve(folder + "/device");
        return new AdapterInfo(
                view.name(),
                attributes.vendorId(),
                attributes.partId(),
                sysfs.read(folder + "/hca_type"),
                sysfs.read(folder + "/node_desc").filter(text -> !text.isEmpty()),
                attributes.firmware(),
                software
                        ? Optional.of(driver(view.iwarp() ? "siw" : "rdma_rxe"))
                        : sysfs.resolve(folder + "/device/driver/module")
                                .map(Sysfs::lastName)
                                .map(this::driver),
                guid(attributes.nodeGuid()),
                guid(attributes.systemImageGuid()),
                software,
                view.iwarp(),
                sysfs.exists(folder + "/device/physfn"),
                attributes.supportsAtomics(),
                function.flatMap(pci::pathOf),
                new Topology(sysfs).nodeOfDevice(view.name()),
                function.flatMap(path -> sysfs.read(path + "/local_cpulist")),
                function.flatMap(pci::nearestGpu),
                view.ports().stream().map(this::port).toList(),
                sysfs.read(folder + "/board_id")
                        .filter(id -> !id.isEmpty())
                        .or(() -> function.flatMap(this::subsystemId)),
                function.flatMap(this::managesNvSwitches),
                Optional.of(new QueueLimits(
                        attributes.maxQueueDepth(),
                        attributes.maxCompletions(),
                        Math.min(attributes.maxReadsAsTarget(), attributes.maxReadsAsInitiator()))));
    }

    private Optional<String> subsystemId(String function) {
        return sysfs.read(function + "/subsystem_vendor")
                .flatMap(vendor -> sysfs.read(function + "/subsystem_device").map(device -> vendor + ":" + device));
    }

    /** Reading the VPD is slow, so it is read only on InfiniBand cards. The keyword is from NVIDIA's Fabric Manager guide. */
    private Optional<Boolean> managesNvSwitches(String function) {
        return view.ports().stream().anyMatch(port -> port.attributes().linkLayer() == LinkLayer.INFINIBAND)
                ? sysfs.read(function + "/vpd").map(vpd -> vpd.contains("SMDL=SW_MNG"))
                : Optional.empty();
    }

    private static String guid(long value) {
        return HexFormat.of().toHexDigits(value).replaceAll("(.{4})(?!$)", "$1:");
    }

    /** The kernel marks a module that was built out of its tree with the taint O. */
    private AdapterInfo.Driver driver(String module) {
        String folder = "sys/module/" + module;
        return new AdapterInfo.Driver(
                module,
                sysfs.read(folder + "/version"),
                sysfs.read(folder + "/taint").map(taint -> taint.contains("O")));
    }

    private PortInfo port(VerbsView.Port port) {
        PortAttributes attributes = port.attributes();
        List<GidInfo> gids =
                port.gids().stream().map(entry -> gid(port.number(), entry)).toList();
        List<String> interfaces = interfaces(port, gids);
        Optional<BondReader> bond = BondReader.of(sysfs, view.name(), interfaces);
        int physical = attributes.physicalState();
        return new PortInfo(
                port.number(),
                attributes.state(),
                physical >= 1 && physical <= PHYSICAL_STATES.size()
                        ? Optional.of(PHYSICAL_STATES.get(physical - 1))
                        : Optional.empty(),
                attributes.linkLayer(),
                attributes.state() == PortAttributes.State.DOWN
                        ? Optional.empty()
                        : rate(port.number(), attributes, interfaces, bond),
                attributes.activeMtuBytes(),
                attributes.maxMtuBytes(),
                attributes.lid(),
                attributes.subnetManagerLid(),
                attributes.requiresGrh(),
                gids,
                port.partitionKeys(),
                interfaces.stream().map(this::netInterface).toList(),
                bond.map(BondReader::members).orElse(List.of()));
    }

    /** sysfs comes first. Verbs round an Ethernet speed to an InfiniBand one, and an older libibverbs cannot report XDR. */
    private Optional<LinkRate> rate(
            int number, PortAttributes port, List<String> interfaces, Optional<BondReader> bond) {
        Optional<LinkRate> coded = sysfs.read(Sysfs.portPath(view.name(), number) + "/rate")
                .flatMap(LinkRate::parse)
                .or(() -> LinkRate.of(port.widthCode(), port.speedCode()));
        if (port.linkLayer() == LinkLayer.INFINIBAND) {
            return coded;
        }
        OptionalDouble speed = bond.map(BondReader::gbps)
                .orElseGet(() -> interfaces.stream()
                        .limit(1)
                        // The speed of a bond across cards includes the other cards' ports.
                        .filter(name -> !sysfs.exists("sys/class/net/" + name + "/bonding"))
                        .flatMapToDouble(name -> BondReader.gbpsOf(sysfs, name).stream())
                        .findFirst());
        return speed.stream()
                .boxed()
                .findFirst()
                .or(() -> coded.map(LinkRate::nominalGbps))
                .map(gbps -> new LinkRate(gbps, gbps, coded.map(LinkRate::lanes).orElse(1), Optional.empty()));
    }

    private GidInfo gid(int port, GidEntry entry) {
        InetAddress address = entry.gid().toAddress();
        Optional<String> owner = sysfs.read(Sysfs.portPath(view.name(), port) + "/gid_attrs/ndevs/" + entry.index());
        if (owner.isEmpty() && entry.type() != GidEntry.Type.INFINIBAND) {
            owner = lookUp(() -> NetworkInterface.getByInetAddress(address)).map(NetworkInterface::getName);
        }
        return new GidInfo(entry.index(), IpAddresses.text(address), entry.type(), owner);
    }

    private List<String> interfaces(VerbsView.Port port, List<GidInfo> gids) {
        String folder = Sysfs.devicePath(view.name());
        Set<String> names = new LinkedHashSet<>();
        gids.forEach(gid -> gid.netInterface().ifPresent(names::add));
        sysfs.read(folder + "/parent").ifPresent(names::add);
        if (names.isEmpty()) {
            for (String name : sysfs.list(folder + "/device/net")) {
                if (sysfs.readLong(folder + "/device/net/" + name + "/dev_port").orElse(0) == port.number() - 1) {
                    names.add(name);
                }
            }
        }
        return List.copyOf(names);
    }

    private PortInfo.NetInterface netInterface(String name) {
        List<String> addresses = lookUp(() -> NetworkInterface.getByName(name)).stream()
                .flatMap(found -> found.getInterfaceAddresses().stream())
                .map(each -> IpAddresses.text(each.getAddress()) + "/" + each.getNetworkPrefixLength())
                .sorted()
                .toList();
        return new PortInfo.NetInterface(
                name,
                sysfs.readLong("sys/class/net/" + name + "/mtu").stream()
                        .mapToInt(mtu -> (int) mtu)
                        .findFirst(),
                sysfs.read("sys/class/net/" + name + "/mode"),
                addresses,
                Stream.of("all", name)
                        .flatMapToLong(
                                scope -> sysfs.readLong("proc/sys/net/ipv4/conf/" + scope + "/arp_ignore").stream())
                        .mapToInt(value -> (int) value)
                        .max());
    }

    private interface Query {
        @Nullable
        NetworkInterface run() throws SocketException;
    }

    private static Optional<NetworkInterface> lookUp(Query query) {
        try {
            return Optional.ofNullable(query.run());
        } catch (SocketException e) {
            return Optional.empty();
        }
    }
}
