package rdmabench.agent.client;

import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import rdmabench.model.GidInfo;
import rdmabench.model.LinkEnd;
import rdmabench.model.PciPath;
import rdmabench.model.PortInfo;
import rdmabench.model.TrafficClass;
import rdmabench.spec.LinkLayer;
import rdmabench.verbs.GidEntry;

/** Ranks pairs of ports, and chooses their addresses, by what they have in common. GID indexes differ between hosts. */
public final class Matchmaker {
    /** The IP addresses are both present or both empty. */
    record Match(LinkEnd a, LinkEnd b, Optional<String> aAddress, Optional<String> bAddress) {}

    /** An address of a port: a GID, or one of an IPoIB interface. */
    private record Address(Optional<GidInfo> gid, InetAddress ip, int prefixBits) {
        boolean isRoutable() {
            return !ip.isLinkLocalAddress() && prefixBits >= 0;
        }

        boolean sharesSubnet(Address other) {
            byte[] own = ip.getAddress();
            return isRoutable()
                    && new BigInteger(1, own)
                                    .xor(new BigInteger(1, other.ip.getAddress()))
                                    .bitLength()
                            <= own.length * Byte.SIZE - prefixBits;
        }

        GidEntry.Type type() {
            return gid.map(GidInfo::type).orElse(GidEntry.Type.INFINIBAND);
        }
    }

    private record Pair(Address a, Address b) {
        boolean isCompatible() {
            return a.type() == b.type() && a.ip().getClass() == b.ip().getClass();
        }

        boolean sharesSubnet() {
            return isCompatible() && a.sharesSubnet(b);
        }

        int merit() {
            return rank(
                    isCompatible(),
                    a.ip().isLinkLocalAddress() == b.ip().isLinkLocalAddress(),
                    !a.ip().isLinkLocalAddress(),
                    a.isRoutable() && b.isRoutable(),
                    a.sharesSubnet(b),
                    a.type() == GidEntry.Type.ROCE_V2,
                    a.ip() instanceof Inet4Address);
        }
    }

    private Matchmaker() {}

    static Match match(LinkEnd a, LinkEnd b, TrafficClass traffic) {
        return match(a, b, bestPair(addresses(a, traffic), addresses(b, traffic)), traffic);
    }

    /** Whether two Ethernet ports have addresses in one IP subnet, and so should reach each other. */
    public static boolean shareEthernetSubnet(LinkEnd a, LinkEnd b) {
        return a.port().linkLayer() == LinkLayer.ETHERNET
                && bestPair(addresses(a, TrafficClass.DEFAULT), addresses(b, TrafficClass.DEFAULT))
                        .filter(Pair::sharesSubnet)
                        .isPresent();
    }

    /** How likely it is that two ports of one link layer are meant for each other. Higher is likelier. */
    public static int merit(LinkEnd a, LinkEnd b, TrafficClass traffic) {
        Optional<Pair> addresses = bestPair(addresses(a, traffic), addresses(b, traffic));
        Optional<String> slot = a.adapter().pci().map(PciPath::address);
        boolean sameSlot = slot.isPresent() && slot.equals(b.adapter().pci().map(PciPath::address));
        boolean sameName = a.adapter().name().equals(b.adapter().name());
        return rank(
                !a.adapter().software() && !b.adapter().software(),
                a.port().subnetManagerLid() == b.port().subnetManagerLid(),
                addresses.filter(Pair::sharesSubnet).isPresent(),
                a.board().equals(b.board()),
                sameSlot && sameName,
                sameSlot,
                sameName,
                addresses
                        .filter(pair -> pair.b().ip().getHostAddress().equals(b.host()))
                        .isPresent(),
                a.port().number() == b.port().number());
    }

    /** Each condition outweighs all that follow it. */
    private static int rank(boolean... conditions) {
        int rank = 0;
        for (boolean condition : conditions) {
            rank = rank << 1 | (condition ? 1 : 0);
        }
        return rank;
    }

    private static Optional<Pair> bestPair(List<Address> as, List<Address> bs) {
        return as.stream().flatMap(a -> bs.stream().map(b -> new Pair(a, b))).max(Comparator.comparingInt(Pair::merit));
    }

    private static List<Address> addresses(LinkEnd end, TrafficClass traffic) {
        List<Address> own = new ArrayList<>();
        for (PortInfo.NetInterface net : end.port().interfaces()) {
            for (String address : net.addresses()) {
                String[] parts = address.split("/", 2);
                own.add(new Address(Optional.empty(), InetAddress.ofLiteral(parts[0]), Integer.parseInt(parts[1])));
            }
        }
        if (!isRoce(end)) {
            return own;
        }
        List<Address> gids = new ArrayList<>();
        for (GidInfo gid : end.port().gids()) {
            if (traffic.gidIndex().orElse(gid.index()) == gid.index()) {
                InetAddress ip = InetAddress.ofLiteral(gid.address());
                int prefixBits = own.stream()
                        .filter(address -> address.ip().equals(ip))
                        .mapToInt(Address::prefixBits)
                        .findFirst()
                        .orElse(-1);
                gids.add(new Address(Optional.of(gid), ip, prefixBits));
            }
        }
        return gids;
    }

    private static boolean isRoce(LinkEnd end) {
        return end.port().linkLayer() == LinkLayer.ETHERNET && !end.adapter().iwarp();
    }

    private static Match match(LinkEnd a, LinkEnd b, Optional<Pair> addresses, TrafficClass traffic) {
        Optional<Pair> ips = addresses.filter(
                pair -> pair.isCompatible() && pair.a().isRoutable() && pair.b().isRoutable());
        boolean needsHeader = a.port().requiresGrh()
                || b.port().requiresGrh()
                || traffic.gidIndex().isPresent()
                || traffic.trafficClass().isPresent();
        return new Match(
                withGid(a, addresses.map(Pair::a), needsHeader, traffic),
                withGid(b, addresses.map(Pair::b), needsHeader, traffic),
                ips.map(pair -> pair.a().ip().getHostAddress()),
                ips.map(pair -> pair.b().ip().getHostAddress()));
    }

    private static LinkEnd withGid(LinkEnd end, Optional<Address> chosen, boolean needsHeader, TrafficClass traffic) {
        Optional<GidInfo> gid = Optional.empty();
        if (isRoce(end)) {
            gid = chosen.or(() -> addresses(end, traffic).stream().findFirst()).flatMap(Address::gid);
        } else if (needsHeader) {
            gid = end.port().gid(traffic.gidIndex().orElse(0));
        }
        return new LinkEnd(end.host(), end.inventory(), end.adapter(), end.port(), gid);
    }
}
