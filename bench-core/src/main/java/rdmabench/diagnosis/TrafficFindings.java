package rdmabench.diagnosis;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Hint;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortRef;
import rdmabench.model.TestFailure;

/** Findings about traffic other than one link's large writes in host memory, which {@link Judge} has. */
public final class TrafficFindings {
    /** The fix for any fault that shows only in GPU memory. */
    static final String GPU_REMEDY =
            "use the GPU on each adapter's own PCIe switch (--gpu nearest), and run rdmabench doctor as root on the hosts, for peer memory, ACS and the IOMMU";

    /** TCP warns under this fraction of what RDMA writes reach. */
    private static final double TCP_SHARE = 0.5;

    private TrafficFindings() {}

    public static Finding stall(LinkEnd from, LinkEnd to, Duration length) {
        return stall(
                from,
                to,
                length,
                "no work request completed in that time, although the test's threads were running",
                "look for pause frames (ethtool -S), link retraining (dmesg) and route changes (the switch's log); rdmabench soak shows how often it happens");
    }

    static Finding stall(LinkEnd from, LinkEnd to, Duration length, String evidence, String remedy) {
        return Fault.STALL.on(from, "stall: " + describeStall(from, to, length), evidence, remedy);
    }

    public static String describeStall(LinkEnd from, LinkEnd to, Duration length) {
        return "traffic on " + PortRef.path(from, to) + " stood still for at least " + length.toMillis() + " ms";
    }

    public static Finding readsLimited(LinkEnd reader, Duration roundTrip, int qps, double limitGbps) {
        return Fault.READS_LIMITED.on(
                reader,
                "the adapter's limit on outstanding reads sets the read rate over this distance, not the link",
                "with a round trip of " + Figures.of(roundTrip.toNanos() / 1e6) + " ms, " + qps
                        + " QPs can read at most " + Figures.gbps(limitGbps),
                "read with more QPs or larger messages, or use writes");
    }

    /** {@code slow} describes each link that missed its pass mark. */
    public static Finding slowTogether(String sender, String receiver, int links, double totalGbps, List<String> slow) {
        return Fault.SLOW_TOGETHER
                .on(
                        sender,
                        Optional.empty(),
                        "the links pass one at a time, but " + slow.size() + " of " + links
                                + " are slow when all send to " + receiver + " at once",
                        "together they reach " + Figures.gbps(totalGbps) + "; " + String.join("; ", slow),
                        "look for what these ports share on either host or between them: a PCIe switch (lspci -tv), memory channels, or an uplink; rdmabench fabric with a third host tells which host it is")
                .withHint(Hint.Option.MIN_PERCENT, "to accept a limit that is by design");
    }

    public static Finding slowGpu(LinkEnd from, LinkEnd to, double gbps, double hostGbps, double markGbps) {
        return Fault.SLOW_GPU.on(
                from,
                "writes " + PortRef.path(from, to) + " reach " + Figures.gbps(gbps) + " in GPU memory",
                "host memory reaches " + Figures.gbps(hostGbps) + "; the pass mark is " + Figures.gbps(markGbps),
                GPU_REMEDY);
    }

    public static Finding gpuUnusable(TestFailure failure) {
        return Fault.GPU_UNUSABLE.on(
                failure.end(),
                "GPU memory cannot be used, though host memory can",
                failure.message(),
                "run rdmabench doctor as root on that host, for peer memory, ACS and the IOMMU");
    }

    public static List<Finding> ofTcp(LinkEnd from, double gbps, double writesGbps, String interfaces) {
        return gbps >= TCP_SHARE * writesGbps
                ? List.of()
                : List.of(
                        Fault.SLOW_TCP.on(
                                from,
                                "TCP reaches " + Figures.gbps(gbps) + " where RDMA writes reach "
                                        + Figures.gbps(writesGbps) + ", so the limit is IP and not the link",
                                interfaces,
                                "raise the MTU (ip link set DEV mtu), on older InfiniBand adapters after echo connected > /sys/class/net/DEV/mode; or use more streams, or an RDMA protocol"));
    }

    public static Finding noIpAddresses(LinkEnd end, String interfaces) {
        return Fault.TCP_NOT_MEASURED.on(
                end,
                "TCP was not measured: the two ports have no pair of IP addresses",
                interfaces,
                "give both an address with ip address add; InfiniBand needs modprobe ib_ipoib first");
    }

    public static Finding tcpBlocked(TestFailure failure) {
        return Fault.TCP_NOT_MEASURED.on(
                failure.end(),
                "TCP does not get through on " + failure.connection(),
                failure.message(),
                "allow TCP between the two addresses, on any port (nft list ruleset)");
    }
}
