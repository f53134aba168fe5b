package rdmabench.inventory;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.Finding;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortInfo;
import rdmabench.os.Sysfs;
import rdmabench.spec.LinkLayer;
import rdmabench.verbs.DeviceAttributes;
import rdmabench.verbs.GidEntry;
import rdmabench.verbs.PortAttributes;

/**
 * A server's sysfs as the kernel lays it out: class links into nested PCI folders. Its ConnectX-7 sits behind a PCIe
 * switch, and everything is healthy until a test writes otherwise.
 */
public final class Machine {
    public static final String ROOT_PORT = "sys/devices/pci0000:15/0000:15:01.0";
    public static final String SWITCH = ROOT_PORT + "/0000:16:00.0";
    public static final String SLOT = SWITCH + "/0000:17:00.0";
    public static final String CARD = SLOT + "/0000:18:00.0";
    public static final String PORT = CARD + "/infiniband/mlx5_0/ports/1";

    final Sysfs sysfs;
    public final List<VerbsView> devices = new ArrayList<>();

    public Machine(Path root) {
        sysfs = new Sysfs(root);
        for (String folder : List.of(ROOT_PORT, SWITCH, SLOT)) {
            pci(folder, "0x1000", "0x060400");
        }
        pci(CARD, "0x15b3", "0x020700");
        adapter("mlx5_0", CARD, port(PortAttributes.State.ACTIVE, LinkLayer.INFINIBAND, 2, 128, 4096));
        write("sys/module/mlx5_core/taint", "OE").write("sys/module/mlx5_core/version", "24.10-1.1.4");
        link("sys/bus/pci/drivers/mlx5_core/module", "sys/module/mlx5_core")
                .link(CARD + "/driver", "sys/bus/pci/drivers/mlx5_core");
        write(CARD + "/net/ibp24s0/dev_port", "0")
                .write(CARD + "/net/ibp24s0/mtu", "2044")
                .write(CARD + "/net/ibp24s0/mode", "datagram");
        link("sys/class/net/ibp24s0", CARD + "/net/ibp24s0");
        write("proc/self/status", "Name:\tjava\nCapEff:\t0000000000000000\nCpus_allowed_list:\t0-63");
        write(
                "proc/self/limits",
                "Max open files            1024                 524288               files\nMax locked memory         unlimited            unlimited            bytes");
        for (String counter :
                List.of("symbol_error", "link_downed", "port_rcv_errors", "port_xmit_data", "port_xmit_packets")) {
            write(PORT + "/counters/" + counter, "0");
        }
        write(PORT + "/hw_counters/lifespan", "10")
                .write(PORT + "/hw_counters/packet_seq_err", "0")
                .write(PORT + "/hw_counters/out_of_buffer", "0");
    }

    public static PortAttributes port(
            PortAttributes.State state, LinkLayer layer, int widthCode, int speedCode, int mtuBytes) {
        int lid = state == PortAttributes.State.ACTIVE && layer == LinkLayer.INFINIBAND ? 1 : 0;
        return new PortAttributes(
                state,
                layer,
                mtuBytes,
                lid,
                8,
                128,
                1 << 30,
                false,
                4096,
                lid,
                state == PortAttributes.State.DOWN ? 2 : 5,
                widthCode,
                speedCode);
    }

    public Machine pci(String folder, String vendor, String type) {
        write(folder + "/vendor", vendor)
                .write(folder + "/class", type)
                .write(folder + "/numa_node", "0")
                .write(folder + "/local_cpulist", "0-31");
        write(folder + "/max_link_speed", "32.0 GT/s PCIe").write(folder + "/max_link_width", "16");
        return link("sys/bus/pci/devices/" + Sysfs.lastName(folder), folder).train(folder, "32.0 GT/s PCIe", 16);
    }

    public Machine train(String folder, String speed, int lanes) {
        return write(folder + "/current_link_speed", speed)
                .write(folder + "/current_link_width", String.valueOf(lanes));
    }

    public Machine adapter(String name, String function, PortAttributes port) {
        String folder = function + "/infiniband/" + name;
        write(folder + "/hca_type", "MT4129").link(folder + "/device", function).link(Sysfs.devicePath(name), folder);
        devices.add(view(name, port, 0xffff));
        return this;
    }

    /** Changes what verbs say of the first adapter. */
    public Machine with(PortAttributes port, int partitionKey, GidEntry... gids) {
        devices.set(0, view("mlx5_0", port, partitionKey, gids));
        return this;
    }

    private static VerbsView view(String name, PortAttributes port, int partitionKey, GidEntry... gids) {
        return new VerbsView(
                name,
                false,
                new DeviceAttributes(
                        "28.39.1002", 0x2c9, 4129, 1, 1, 1, 1, 16, 16, true, 0x946dae0300a1b2c3L, 0x946dae0300a1b2c3L),
                List.of(new VerbsView.Port(
                        1, port, List.of(gids), List.of(new PortInfo.PartitionKey(0, partitionKey)))));
    }

    public Machine write(String path, String text) {
        return write(path, (text + "\n").getBytes(StandardCharsets.UTF_8));
    }

    public Machine write(String path, byte[] bytes) {
        try {
            Files.write(place(path), bytes);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Machine link(String path, String target) {
        try {
            Path link = place(path);
            Files.createSymbolicLink(
                    link, link.getParent().relativize(sysfs.root().resolve(target)));
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path place(String path) throws IOException {
        Path file = sysfs.root().resolve(path);
        Files.createDirectories(file.getParent());
        return file;
    }

    public Inventory inventory() {
        return InventoryReader.read(sysfs, devices, List.of(), Optional.empty());
    }

    /** Its first port, with its first GID if it is RoCE. */
    public LinkEnd end(String host) {
        LinkEnd end = LinkEnd.all(host, inventory()).getFirst();
        return new LinkEnd(
                host,
                end.inventory(),
                end.adapter(),
                end.port(),
                end.port().gids().stream().findFirst());
    }

    public CounterSnapshot counters() {
        return CounterReader.read(sysfs, "mlx5_0", 1);
    }

    /** Each as its severity, host and code. */
    public static List<String> brief(List<Finding> findings) {
        return findings.stream()
                .map(finding -> finding.severity() + " " + finding.host() + " " + finding.code())
                .toList();
    }
}
