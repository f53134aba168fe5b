package rdmabench.agent.client;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import rdmabench.agent.protocol.AgentException;
import rdmabench.agent.protocol.Attachment;
import rdmabench.model.GidInfo;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortChoice;
import rdmabench.model.PortRef;
import rdmabench.model.TrafficClass;
import rdmabench.os.RunException;
import rdmabench.spec.LinkLayer;

/**
 * Two agents' ports, and how traffic goes between them. Tests run from {@code a}.
 *
 * @param throughCm whether RDMA CM connects the QPs
 * @param roundTrip as measured; zero until a probe has passed
 */
public record Link(End a, End b, TrafficClass traffic, boolean throughCm, Duration roundTrip) {
    public Link(End a, End b, TrafficClass traffic, boolean throughCm) {
        this(a, b, traffic, throughCm, Duration.ZERO);
    }

    /** A port, with an IP address that leads to the other end's if there is one. */
    public record End(Agent agent, LinkEnd info, Optional<String> ipAddress) {
        @Override
        public String toString() {
            return PortRef.of(info).toString();
        }
    }

    /** Picks the GIDs and IP addresses of two ports that are likeliest to reach each other. */
    public static Link between(Agent a, LinkEnd aPort, Agent b, LinkEnd bPort, TrafficClass traffic) {
        Matchmaker.Match match = Matchmaker.match(aPort, bPort, traffic);
        boolean throughCm = a.welcome().hasCm()
                && b.welcome().hasCm()
                && match.aAddress().isPresent()
                && (aPort.adapter().iwarp() || traffic.suitsCm(aPort.port().linkLayer()));
        return new Link(
                new End(a, match.a(), match.aAddress()), new End(b, match.b(), match.bAddress()), traffic, throughCm);
    }

    /** The ports that both the user and the agent allow, with no GID chosen yet. */
    public static List<LinkEnd> ports(Agent agent, PortChoice choice) {
        PortChoice offered = agent.welcome().offered();
        return LinkEnd.all(agent.host(), agent.inventory()).stream()
                .filter(end -> choice.allows(end.adapter().name(), end.port().number())
                        && offered.allows(end.adapter().name(), end.port().number()))
                .toList();
    }

    /** Like {@link #ports}, but throws if there are none. */
    public static List<LinkEnd> requirePorts(Agent agent, PortChoice choice) {
        List<LinkEnd> ports = ports(agent, choice);
        if (ports.isEmpty()) {
            List<String> offered =
                    ports(agent, PortChoice.ANY).stream().map(LinkEnd::portName).toList();
            throw new AgentException(
                    agent.host(),
                    AgentException.Kind.REFUSED,
                    agent.host()
                            + (offered.isEmpty()
                                    ? " has no RDMA device to offer"
                                    : " has no " + choice + " to offer, only " + String.join(", ", offered)));
        }
        return ports;
    }

    public Link reversed() {
        return new Link(b, a, traffic, throughCm, roundTrip);
    }

    public Link withRoundTrip(Duration measured) {
        return new Link(a, b, traffic, throughCm, measured);
    }

    /** An end that has an IP address for RDMA CM, on a host where RDMA CM cannot be opened. */
    public Optional<End> endWithoutCm() {
        return ends().stream()
                .filter(end ->
                        end.ipAddress().isPresent() && !end.agent().welcome().hasCm())
                .findFirst();
    }

    /** The same link, connected by exchanged addresses. */
    public Link withoutCm() {
        return new Link(a, b, traffic, false, roundTrip);
    }

    /** Whether one agent holds both ends, which then share its locked-memory limit. */
    public boolean isInOneProcess() {
        return a.agent().equals(b.agent());
    }

    public List<End> ends() {
        return List.of(a, b);
    }

    /** On Ethernet, RDMA CM takes the connecting end's own MTU, even if the other end cannot receive that much. */
    public int mtuBytes() {
        int own = a.info().port().activeMtuBytes();
        return throughCm && a.info().port().linkLayer() == LinkLayer.ETHERNET
                ? own
                : Math.min(own, b.info().port().activeMtuBytes());
    }

    /** Whether either end is a software device, such as rxe. The rate then measures the CPU, not the link. */
    public boolean isSoftware() {
        return a.info().adapter().software() || b.info().adapter().software();
    }

    /** Whether both ends are one port, which loops the traffic back. */
    public boolean isOnePort() {
        return a.info().isSamePortAs(b.info());
    }

    Attachment attachment(End end) {
        return new Attachment(
                end.info().adapter().name(),
                end.info().port().number(),
                end.info().gid().stream().mapToInt(GidInfo::index).findFirst(),
                traffic.partitionIndex(end.info().port())
                        .orElseThrow(() -> new RunException(end + " is not in the partition of --pkey")),
                traffic,
                mtuBytes(),
                end.ipAddress(),
                throughCm,
                isSoftware());
    }

    /** For {@link LinkResult#settings}. */
    public Map<String, String> settings() {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("MTU", String.valueOf(mtuBytes()));
        settings.put("connection", throughCm ? "RDMA CM" : "exchanged addresses");
        settings.put("traffic class", traffic.toString());
        a.info()
                .gid()
                .ifPresent(from ->
                        b.info().gid().ifPresent(to -> settings.put("GIDs", from.address() + " to " + to.address())));
        return settings;
    }

    @Override
    public String toString() {
        return a + " -> " + b;
    }
}
