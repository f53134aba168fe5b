package rdmabench.cli.perftest;

import static rdmabench.spec.InvalidSpecException.require;

import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.OptionalInt;
import java.util.stream.Stream;
import rdmabench.ethernet.EthernetSpec;
import rdmabench.ethernet.FrameFormat;
import rdmabench.ethernet.MacAddress;
import rdmabench.ethernet.Station;
import rdmabench.spec.PathSpec;
import rdmabench.spec.Role;
import rdmabench.spec.Workload;

/** Reads the options of the raw Ethernet commands. */
final class EthernetOptions {
    private static final int USUAL_HOP_LIMIT = 64;
    private static final int USUAL_VLAN_PRIORITY = 1;

    private final Arguments arguments;
    private final boolean server;

    private EthernetOptions(Arguments arguments) {
        this.arguments = arguments;
        this.server = arguments.has(Flag.SERVER);
    }

    static EthernetSpec read(Arguments arguments, Workload workload, PathSpec path) {
        require(arguments.has(Flag.SERVER) != arguments.has(Flag.CLIENT), "give either --server or --client");
        require(arguments.host().isEmpty(), "a raw Ethernet test takes no host; name the peer with --dest_mac");
        return new EthernetOptions(arguments).spec(workload, path);
    }

    private EthernetSpec spec(Workload workload, PathSpec path) {
        Role role = server ? Role.RESPONDER : Role.INITIATOR;
        require(
                !arguments.has(Flag.TYPICAL_FRAME)
                        || arguments
                                        .choice(Flag.RATE_LIMIT_TYPE, "SW", "PP", "HW")
                                        .orElse(0)
                                > 0,
                "--typical_pkt_size needs --rate_limit_type=PP");
        return new EthernetSpec(
                role,
                format(workload.sends(role) && !arguments.has(Flag.FORWARD), path),
                arguments.integer(Flag.FLOWS).orElse(1),
                arguments.integer(Flag.FLOW_BURST).orElse(1),
                reception(),
                arguments.has(Flag.FORWARD),
                arguments.integer(Flag.MTU).orElse(EthernetSpec.USUAL_LARGEST_FRAME_BYTES),
                arguments.integer(Flag.SERVICE_LEVEL),
                arguments.integer(Flag.TYPICAL_FRAME).orElse(0));
    }

    private EthernetSpec.Reception reception() {
        if (arguments.has(Flag.RAW_MULTICAST)) {
            require(
                    !arguments.has(Flag.SNIFFER) && !arguments.has(Flag.PROMISCUOUS),
                    "--raw_mcast cannot be used with --promiscuous or --sniffer");
            return EthernetSpec.Reception.MULTICAST;
        }
        if (arguments.has(Flag.SNIFFER)) {
            return EthernetSpec.Reception.SNIFFER;
        }
        return arguments.has(Flag.PROMISCUOUS) ? EthernetSpec.Reception.PROMISCUOUS : EthernetSpec.Reception.STEERED;
    }

    private FrameFormat format(boolean buildsFrames, PathSpec path) {
        Station local = station(Flag.LOCAL_MAC, Flag.SOURCE_MAC, Flag.LOCAL_IP, Flag.LOCAL_PORT, server);
        Station remote = station(Flag.REMOTE_MAC, Flag.DESTINATION_MAC, Flag.REMOTE_IP, Flag.REMOTE_PORT, !server);
        require(
                count(Flag.LOCAL_MAC, Flag.SOURCE_MAC) > 0,
                "give this end's MAC address with --source_mac or --local_mac");
        if (arguments.has(Flag.RAW_MULTICAST)) {
            InetAddress group = (server ? local : remote).ip();
            require(
                    group instanceof Inet4Address && group.isMulticastAddress(),
                    "--raw_mcast needs an IPv4 multicast group as the server's address, --dest_ip");
            if (!server) {
                // Nothing answers a multicast, so perftest sends it from port 0.
                local = new Station(local.mac(), local.ip(), 0);
                remote = new Station(MacAddress.ofGroup(group), group, remote.port());
            }
        } else {
            require(
                    !buildsFrames || count(Flag.REMOTE_MAC, Flag.DESTINATION_MAC) > 0,
                    "give the peer's MAC address with --dest_mac or --remote_mac");
        }
        boolean tagged = count(Flag.VLAN, Flag.VLAN_PRIORITY) > 0;
        return new FrameFormat(
                local,
                remote,
                protocol(),
                arguments.integer(Flag.ETHER_TYPE),
                tagged
                        ? OptionalInt.of(arguments.integer(Flag.VLAN_PRIORITY).orElse(USUAL_VLAN_PRIORITY))
                        : OptionalInt.empty(),
                arguments.integer(Flag.HOP_LIMIT).orElse(USUAL_HOP_LIMIT),
                arguments.integer(Flag.TYPE_OF_SERVICE),
                path.flowLabels());
    }

    private FrameFormat.Protocol protocol() {
        int addresses = count(Flag.LOCAL_IP, Flag.REMOTE_IP, Flag.SERVER_IP, Flag.CLIENT_IP);
        int ports = count(Flag.LOCAL_PORT, Flag.REMOTE_PORT, Flag.SERVER_PORT, Flag.CLIENT_PORT);
        require(
                count(
                                        Flag.SOURCE_MAC,
                                        Flag.DESTINATION_MAC,
                                        Flag.SERVER_IP,
                                        Flag.CLIENT_IP,
                                        Flag.SERVER_PORT,
                                        Flag.CLIENT_PORT)
                                == 0
                        || count(
                                        Flag.LOCAL_MAC,
                                        Flag.REMOTE_MAC,
                                        Flag.LOCAL_IP,
                                        Flag.REMOTE_IP,
                                        Flag.LOCAL_PORT,
                                        Flag.REMOTE_PORT)
                                == 0,
                "the --source and --dest options cannot be mixed with the --local and --remote ones");
        if (ports == 0 && !arguments.has(Flag.TCP)) {
            require(addresses > 0 || !arguments.has(Flag.RAW_IPV6), "--raw_ipv6 needs IP addresses");
            return addresses == 0 ? FrameFormat.Protocol.ETHERNET : FrameFormat.Protocol.IP;
        }
        require(ports == 2 && addresses == 2, "a UDP or TCP header needs both ports and both IP addresses");
        return arguments.has(Flag.TCP) ? FrameFormat.Protocol.TCP : FrameFormat.Protocol.UDP;
    }

    /** In the older family of options a MAC address is this end's or the peer's, but the rest is the server's or the client's. */
    private Station station(Flag mac, Flag olderMac, Flag ip, Flag port, boolean isServer) {
        boolean ipv6 = arguments.has(Flag.RAW_IPV6);
        return new Station(
                arguments
                        .read(either(mac, olderMac), "a MAC address such as 02:00:5e:10:00:01", MacAddress::parse)
                        .orElse(MacAddress.NONE),
                arguments
                        .read(
                                either(ip, isServer ? Flag.SERVER_IP : Flag.CLIENT_IP),
                                ipv6 ? "an IPv6 address" : "an IPv4 address, unless --raw_ipv6 is given",
                                text -> address(text, ipv6))
                        .orElse(InetAddress.ofLiteral(ipv6 ? "::" : "0.0.0.0")),
                arguments
                        .integer(either(port, isServer ? Flag.SERVER_PORT : Flag.CLIENT_PORT))
                        .orElse(0));
    }

    private static InetAddress address(String text, boolean ipv6) {
        InetAddress address = InetAddress.ofLiteral(text.strip());
        // Java would read 192.0.2 as 192.0.0.2.
        require(
                ipv6
                        ? address instanceof Inet6Address
                        : address instanceof Inet4Address
                                && address.getHostAddress().equals(text.strip()),
                text);
        return address;
    }

    private Flag either(Flag first, Flag second) {
        return arguments.has(first) ? first : second;
    }

    private int count(Flag... flags) {
        return (int) Stream.of(flags).filter(arguments::has).count();
    }
}
