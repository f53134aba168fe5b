package rdmabench.endpoint;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import rdmabench.os.CloseStack;
import rdmabench.os.Resource;
import rdmabench.os.RunException;
import rdmabench.os.UnsupportedException;
import rdmabench.spec.Gid;
import rdmabench.spec.LinkLayer;
import rdmabench.spec.Metric;
import rdmabench.spec.PortSpec;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Transport;
import rdmabench.spec.Workload;
import rdmabench.verbs.CmId;
import rdmabench.verbs.Device;
import rdmabench.verbs.DeviceAttributes;
import rdmabench.verbs.GidEntry;
import rdmabench.verbs.PortAttributes;

/** An open device and the port, or two, that a test uses. */
public record Adapter(Device device, DeviceAttributes attributes, List<LocalPort> ports) implements Resource {
    public static Adapter open(PortSpec spec) {
        return open(spec, (device, number) -> LocalPort.select(device, number, spec));
    }

    /** For raw packets, which need no GID. */
    public static Adapter openEthernet(PortSpec spec) {
        return open(spec, LocalPort::ethernet);
    }

    private static Adapter open(PortSpec spec, BiFunction<Device, Integer, LocalPort> selection) {
        String name = spec.device()
                .orElseGet(
                        () -> Device.names().stream()
                                .findFirst()
                                .orElseThrow(
                                        () -> new RunException(
                                                "Did not detect devices: load the adapter's driver and ib_uverbs, install its provider (on Debian, ibverbs-providers), and in a container pass in /dev/infiniband")));
        try (CloseStack owned = new CloseStack()) {
            Adapter adapter = on(
                    owned.push(Device.open(name)), spec.dualPort() ? List.of(1, 2) : List.of(spec.port()), selection);
            owned.transfer();
            return adapter;
        }
    }

    /** The device, port and GID that RDMA CM chose for an id. */
    public static Adapter of(CmId id) {
        Device device = id.device();
        Gid chosen = id.localGid();
        OptionalInt index = OptionalInt.empty();
        if (device.port(id.port()).linkLayer() == LinkLayer.ETHERNET) {
            List<GidEntry> matching = device.gids(id.port()).stream()
                    .filter(entry -> entry.gid().equals(chosen))
                    .toList();
            index = LocalPort.best(matching, false).stream()
                    .mapToInt(GidEntry::index)
                    .findFirst();
        }
        PortSpec spec = new PortSpec(Optional.empty(), id.port(), index, false, Optional.empty(), false);
        return on(device, List.of(id.port()), (_, number) -> LocalPort.select(device, number, spec));
    }

    private static Adapter on(Device device, List<Integer> numbers, BiFunction<Device, Integer, LocalPort> selection) {
        DeviceAttributes attributes = device.attributes();
        List<LocalPort> ports = new ArrayList<>();
        for (int number : numbers) {
            if (number > attributes.ports()) {
                throw new RunException(device.name() + " has no port " + number + "; it has " + attributes.ports());
            }
            ports.add(selection.apply(device, number));
        }
        return new Adapter(device, attributes, List.copyOf(ports));
    }

    /** Chooses GIDs as perftest did before 6.29. Such a peer may choose a link-local GID, and only a link-local one can reach it. */
    public Adapter ignoringGidScope(boolean preferIpv6) {
        List<LocalPort> chosen = new ArrayList<>();
        for (LocalPort port : ports) {
            chosen.add(port.ignoringGidScope(device, preferIpv6));
        }
        return new Adapter(device, attributes, List.copyOf(chosen));
    }

    public LocalPort firstPort() {
        return ports.getFirst();
    }

    /** The largest path MTU that every port can carry. */
    public int activeMtuBytes() {
        return Math.min(
                firstPort().attributes().activeMtuBytes(),
                ports.getLast().attributes().activeMtuBytes());
    }

    /** Nothing on the wire announces credits: both ends use them because the device is iWARP. */
    public boolean usesCreditsFor(Workload workload) {
        return workload.operation().isSend() && workload.metric() == Metric.BANDWIDTH && device.isIwarp();
    }

    /** Refuses a test that the device cannot run, before anything is allocated for it. */
    void requireSupportFor(TestSpec spec) {
        Workload workload = spec.workload();
        QueueSpec queues = spec.queues();
        PortAttributes port = firstPort().attributes();
        if (workload.operation().isAtomic() && !attributes.supportsAtomics()) {
            throw new UnsupportedException(device.name() + " does not support atomic operations");
        }
        if (attributes.isEfa() && (workload.transport() != Transport.UD || queues.cqModeration() > 1)) {
            throw new UnsupportedException(
                    device.name() + " is an EFA device, which runs only sends with -c UD -Q 1",
                    device.name() + " is an EFA device, which has no "
                            + (workload.transport() == Transport.UD
                                    ? "unsignalled sends"
                                    : workload.transport() + " QPs"));
        }
        requireAtMost("--size", "the message size", workload.sizeBytes(), port.maxMessageBytes());
        requireAtMost("--qp", "the number of QPs", queues.qps(), attributes.maxQps());
        requireAtMost("--tx-depth", "the send queue depth", queues.txDepth(), attributes.maxQueueDepth());
        requireAtMost(
                "--vector",
                "the completion vector",
                queues.eventVector().orElse(0),
                Math.max(0, device.completionVectors() - 1));
        requireAtMost(
                "--pkey_index", "the P_Key index", spec.path().pkeyIndex(), Math.max(0, port.pkeyTableLength() - 1));
    }

    void requireAtMost(String option, String meaning, long value, long limit) {
        if (value > limit) {
            String excess = " is " + value + ", and " + device.name() + " allows at most " + limit;
            throw new UnsupportedException(option + excess, meaning + excess);
        }
    }

    @Override
    public void close() {
        device.close();
    }
}
