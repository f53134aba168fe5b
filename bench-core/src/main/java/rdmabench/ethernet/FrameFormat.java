package rdmabench.ethernet;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.net.Inet6Address;
import java.util.List;
import java.util.OptionalInt;

/**
 * The headers of the frames that this end sends.
 *
 * @param etherType empty for that of the IP version or, with no IP header, the payload's length
 * @param vlanPriority empty for no tag
 * @param trafficClass IPv4's type of service or IPv6's traffic class; if present, a server's rules match it
 * @param flowLabels assigned to the flows of an IPv6 test in turn
 */
public record FrameFormat(
        Station local,
        Station remote,
        Protocol protocol,
        OptionalInt etherType,
        OptionalInt vlanPriority,
        int hopLimit,
        OptionalInt trafficClass,
        List<Integer> flowLabels) {
    /** The priority that stands for each of the eight in turn. */
    public static final int EVERY_PRIORITY = 8;

    static final int ETHERNET_BYTES = 14;
    static final int VLAN_BYTES = 4;

    /** The innermost header. */
    public enum Protocol {
        ETHERNET(0),
        IP(0),
        UDP(8),
        TCP(20);

        final int headerBytes;

        Protocol(int headerBytes) {
            this.headerBytes = headerBytes;
        }

        public boolean hasPorts() {
            return headerBytes != 0;
        }
    }

    public FrameFormat {
        requireRange("--ethertype", etherType.orElse(1), 1, 0xffff);
        requireRange("--vlan_pcp", vlanPriority.orElse(0), 0, EVERY_PRIORITY);
        requireRange("--hop_limit", hopLimit, 0, 255);
        requireRange("--tos", trafficClass.orElse(0), 0, 255);
        flowLabels = List.copyOf(flowLabels);
        require(trafficClass.isEmpty() || protocol != Protocol.ETHERNET, "--tos needs IP addresses");
        require(
                flowLabels.isEmpty() || (protocol != Protocol.ETHERNET && local.ip() instanceof Inet6Address),
                "--flow_label needs IPv6 addresses");
    }

    public boolean hasIp() {
        return protocol != Protocol.ETHERNET;
    }

    public boolean isIpv6() {
        return local.ip() instanceof Inet6Address;
    }

    public int ipOffset() {
        return ETHERNET_BYTES + (vlanPriority.isPresent() ? VLAN_BYTES : 0);
    }

    public int portsOffset() {
        int ipBytes = isIpv6() ? 40 : 20;
        return ipOffset() + (hasIp() ? ipBytes : 0);
    }

    int headerBytes() {
        return portsOffset() + protocol.headerBytes;
    }

    OptionalInt flowLabel(int flow) {
        return flowLabels.isEmpty() ? OptionalInt.empty() : OptionalInt.of(flowLabels.get(flow % flowLabels.size()));
    }
}
