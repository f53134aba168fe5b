package rdmabench.inventory;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rdmabench.model.NearestGpu;
import rdmabench.model.PciPath;
import rdmabench.model.PciSpeed;
import rdmabench.os.Sysfs;

/** The PCIe topology, which sysfs shows as nested folders: a device lies inside each bridge above it. */
final class PciTree {
    private static final Pattern ADDRESS = Pattern.compile("\\p{XDigit}{4,}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d");
    private static final Map<String, String> GPU_VENDORS =
            Map.of("0x10de", NearestGpu.NVIDIA, "0x1002", NearestGpu.AMD);
    /** What an adapter inside the chipset reports, such as Intel's X722. It limits nothing. */
    private static final PciSpeed NO_REAL_LINK = new PciSpeed(2.5, 1);

    private static final int FIRST_EXTENDED_CAPABILITY = 0x100;
    private static final int ACS_CAPABILITY = 0x0d;
    private static final int ACS_CONTROL_OFFSET = 6;
    private static final int ACS_REDIRECT_BITS = 0x04 | 0x08;

    private final Sysfs sysfs;
    private final boolean virtualMachine;
    private final List<String> gpus;

    PciTree(Sysfs sysfs) {
        this.sysfs = sysfs;
        this.virtualMachine = Hypervisor.isPresent(sysfs);
        // Display controllers and processing accelerators.
        this.gpus = sysfs.list("sys/bus/pci/devices").stream()
                .map(name -> "sys/bus/pci/devices/" + name)
                .filter(folder -> vendorOf(folder) != null
                        && sysfs.read(folder + "/class").orElse("").matches("0x(03|12).*"))
                .flatMap(folder -> sysfs.resolve(folder).stream())
                .toList();
    }

    private @Nullable String vendorOf(String folder) {
        return GPU_VENDORS.get(sysfs.read(folder + "/vendor").orElse(""));
    }

    /** The folders of a device and the bridges above it, from the device up. */
    private static List<String> chain(String folder) {
        List<String> chain = new ArrayList<>();
        for (Path path = Path.of(folder); path != null; path = path.getParent()) {
            if (ADDRESS.matcher(Sysfs.lastName(path.toString())).matches()) {
                chain.add(path.toString());
            }
        }
        return chain;
    }

    Optional<PciPath> pathOf(String folder) {
        return chain(folder).stream().findFirst().map(function -> {
            // A virtual function has no link of its own, and a hypervisor makes up the speeds of its bridges.
            List<String> chain = chain(sysfs.resolve(function + "/physfn").orElse(function));
            List<PciPath.Hop> hops = chain.stream()
                    .limit(virtualMachine ? 1 : chain.size())
                    .flatMap(each -> hop(each).stream())
                    .toList();
            boolean builtIn = !hops.isEmpty() && hops.getFirst().best().equals(NO_REAL_LINK);
            return new PciPath(
                    Sysfs.lastName(function), builtIn ? List.of() : hops, sysfs.read(function + "/iommu_group/type"));
        });
    }

    private Optional<PciPath.Hop> hop(String folder) {
        return speed(folder + "/current")
                .map(current -> new PciPath.Hop(
                        Sysfs.lastName(folder), current, speed(folder + "/max").orElse(current)));
    }

    private Optional<PciSpeed> speed(String prefix) {
        long lanes = sysfs.readLong(prefix + "_link_width").orElse(0);
        return sysfs.find(prefix + "_link_speed", "^(\\d+(\\.\\d+)?) GT/s")
                .filter(_ -> lanes >= 1 && lanes <= 32)
                .map(rate -> new PciSpeed(Double.parseDouble(rate), (int) lanes));
    }

    Optional<NearestGpu> nearestGpu(String folder) {
        return chain(folder).stream()
                .findFirst()
                .flatMap(adapter -> gpus.stream()
                        .map(gpu -> between(adapter, gpu))
                        .min(Comparator.comparing(NearestGpu::distance)
                                .thenComparingInt(gpu -> gpu.path().size())))
                // A real card lies below a bridge. One that does not is in a guest, whatever the firmware's tables say.
                .map(gpu -> virtualMachine || chain(folder).size() == 1 ? withUnknownPath(gpu) : gpu);
    }

    /**
     * The topology that a guest sees is still the best guess at which GPU is nearest, but its distances cannot be
     * trusted.
     */
    private static NearestGpu withUnknownPath(NearestGpu gpu) {
        return new NearestGpu(
                gpu.address(),
                gpu.vendor(),
                NearestGpu.Distance.UNKNOWN,
                List.of(),
                Optional.empty(),
                Optional.empty());
    }

    private NearestGpu between(String adapter, String gpu) {
        List<String> up = chain(adapter).stream().skip(1).toList();
        List<String> down = chain(gpu).stream().skip(1).toList().reversed();
        List<String> bridges = new ArrayList<>(
                up.stream().filter(bridge -> !down.contains(bridge)).toList());
        Optional<String> shared = up.stream().filter(down::contains).findFirst();
        shared.ifPresent(bridges::add);
        down.stream().filter(bridge -> !up.contains(bridge)).forEach(bridges::add);
        NearestGpu.Distance distance = NearestGpu.Distance.SOCKETS;
        if (shared.isPresent()) {
            distance = NearestGpu.Distance.SWITCH;
        } else if (hostBridge(adapter).equals(hostBridge(gpu))) {
            distance = NearestGpu.Distance.HOST_BRIDGE;
        } else if (sysfs.read(adapter + "/numa_node").equals(sysfs.read(gpu + "/numa_node"))) {
            distance = NearestGpu.Distance.NUMA_NODE;
        }
        return new NearestGpu(
                Sysfs.lastName(gpu),
                requireNonNull(vendorOf(gpu)),
                distance,
                bridges.stream().map(Sysfs::lastName).toList(),
                redirecting(bridges),
                narrowestBetween(adapter, gpu));
    }

    /** Traffic goes no higher than the lowest bridge that the two share, so the links above it do not count. */
    private Optional<PciSpeed> narrowestBetween(String adapter, String gpu) {
        List<PciPath.Hop> adapterSide =
                hopsApartFrom(sysfs.resolve(adapter + "/physfn").orElse(adapter), gpu);
        List<PciPath.Hop> gpuSide = hopsApartFrom(gpu, adapter);
        // An idle GPU lowers its link's speed to save power, so its side counts at the speed that it can reach.
        return Stream.concat(
                        adapterSide.stream().map(PciPath.Hop::current),
                        gpuSide.stream()
                                .map(hop -> new PciSpeed(
                                        hop.best().gigatransfers(),
                                        hop.current().lanes())))
                .min(Comparator.comparingDouble(PciSpeed::rawGbps));
    }

    private List<PciPath.Hop> hopsApartFrom(String device, String other) {
        List<String> shared = chain(other);
        return chain(device).stream()
                .filter(folder -> !shared.contains(folder))
                .flatMap(folder -> hop(folder).stream())
                .toList();
    }

    private static String hostBridge(String folder) {
        return String.valueOf(Path.of(chain(folder).getLast()).getParent());
    }

    private Optional<List<String>> redirecting(List<String> bridges) {
        List<String> found = new ArrayList<>();
        for (String bridge : bridges) {
            byte[] config = sysfs.readBytes(bridge + "/config");
            if (config.length < FIRST_EXTENDED_CAPABILITY) {
                return Optional.empty();
            }
            if (redirects(ByteBuffer.wrap(config).order(ByteOrder.LITTLE_ENDIAN))) {
                found.add(Sysfs.lastName(bridge));
            }
        }
        return Optional.of(found);
    }

    private static boolean redirects(ByteBuffer config) {
        BitSet seen = new BitSet();
        int at = FIRST_EXTENDED_CAPABILITY;
        while (at >= FIRST_EXTENDED_CAPABILITY && at + Long.BYTES <= config.limit() && !seen.get(at)) {
            seen.set(at);
            int header = config.getInt(at);
            if ((header & 0xffff) == ACS_CAPABILITY) {
                return (config.getShort(at + ACS_CONTROL_OFFSET) & ACS_REDIRECT_BITS) != 0;
            }
            at = (header >>> 20) & ~3;
        }
        return false;
    }
}
