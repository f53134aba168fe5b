package rdmabench.endpoint;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import rdmabench.inventory.InventoryReader;
import rdmabench.model.AdapterInfo;
import rdmabench.model.LinkEnd;
import rdmabench.os.Deadline;
import rdmabench.os.RunException;
import rdmabench.os.Sysfs;
import rdmabench.spec.Gid;
import rdmabench.spec.LinkLayer;
import rdmabench.spec.Metric;
import rdmabench.spec.PathSpec;
import rdmabench.spec.RateLimit;
import rdmabench.spec.Role;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Transport;
import rdmabench.spec.Workload;
import rdmabench.verbs.Access;
import rdmabench.verbs.CmId;
import rdmabench.verbs.GidEntry;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.Route;
import rdmabench.verbs.StaticRate;
import rdmabench.verbs.Target;

/** Connects an endpoint by addresses that the caller carries between the two ends. */
public final class AddressLink implements DataLink {
    private static final int HOP_LIMIT = 255;
    private static final int MULTICAST_QP = 0xffffff;
    /** A switch takes about 10 ms to act on a join, and drops the group's packets until it has. */
    private static final Duration JOIN_SETTLING_TIME = Duration.ofMillis(50);

    private final Endpoint endpoint;
    private final TestSpec spec;
    private final Role role;
    private final List<QpAddress> addresses = new ArrayList<>();

    private AddressLink(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.spec = endpoint.basis.spec();
        this.role = endpoint.basis.role();
    }

    /** Makes the endpoint's queue pairs. */
    public static AddressLink open(Endpoint endpoint) {
        AddressLink link = new AddressLink(endpoint);
        Workload workload = link.spec.workload();
        boolean xrc = workload.transport() == Transport.XRC;
        link.createQueuePairs(xrc && !link.posts());
        if (workload.queuePairsPerStream() == 2) {
            link.createQueuePairs(true);
        }
        return link;
    }

    /** Whether this end's queue pairs go all the way to RTS. As in perftest, they do in any latency test. */
    private boolean posts() {
        return spec.workload().sends(role) || spec.workload().metric() == Metric.LATENCY || endpoint.credits != null;
    }

    private void createQueuePairs(boolean xrcTargets) {
        Set<Access> peerMay = Buffers.peerRights(spec.workload().operation());
        if (endpoint.credits != null) {
            peerMay.add(Access.REMOTE_WRITE);
        }
        for (Lane lane : endpoint.lanes) {
            QueuePair queuePair = endpoint.owned.push(
                    endpoint.createQueuePair(lane.group.config(xrcTargets), lane.group.domain::createQueuePair));
            queuePair.initialize(lane.port.number(), spec.path().pkeyIndex(), peerMay);
            lane.queuePairs.add(queuePair);
            QpAddress address = endpoint.addressOf(lane, queuePair);
            Optional<Gid> group = spec.path().multicastGroup();
            addresses.add(
                    group.isPresent() && spec.workload().receives(role) ? attach(lane, address, group.get()) : address);
        }
    }

    private QpAddress attach(Lane lane, QpAddress own, Gid group) {
        int groupLid = join(lane.port, group);
        endpoint.owned.push(lane.queuePair().attach(group, groupLid));
        return new QpAddress(
                groupLid, own.reads(), MULTICAST_QP, own.psn(), own.remoteKey(), own.memoryAddress(), group, 0);
    }

    /** Returns the group's LID. Only InfiniBand has a subnet manager to ask. */
    private int join(LocalPort port, Gid group) {
        if (port.linkLayer() == LinkLayer.ETHERNET) {
            return 0;
        }
        CmId member = endpoint.owned.push(CmId.create(true));
        member.bind(new InetSocketAddress(ipoibAddress(port), 0));
        Route route = member.joinGroup(group, Deadline.after(spec.timeout()));
        Deadline.after(JOIN_SETTLING_TIME).await();
        return route.remoteLid();
    }

    private InetAddress ipoibAddress(LocalPort port) {
        String name = AdapterInfo.portName(endpoint.basis.adapter().device().name(), port.number());
        return LinkEnd.find("", InventoryReader.read(Sysfs.HOST), name).stream()
                .flatMap(end -> end.port().interfaces().stream())
                .flatMap(net -> net.addresses().stream())
                .map(address -> InetAddress.ofLiteral(address.split("/", 2)[0]))
                .filter(address -> !address.isLinkLocalAddress())
                .findFirst()
                .orElseThrow(() -> new RunException(
                        "--mcg joins an InfiniBand group through RDMA CM, which needs an IP address on the IPoIB interface of "
                                + name));
    }

    /** With XRC both ways, those that send come first and their targets follow. */
    @Override
    public List<QpAddress> addresses() {
        return List.copyOf(addresses);
    }

    @Override
    public void connect(List<QpAddress> remote) {
        int staticRate = staticRate();
        endpoint.adapterLimitsRate = staticRate != 0;
        for (Lane lane : endpoint.lanes) {
            int sides = lane.queuePairs.size();
            for (int side = 0; side < sides; side++) {
                QpAddress peer = remote.get((sides - 1 - side) * endpoint.lanes.size() + lane.index);
                connect(lane, lane.queuePairs.get(side), peer, staticRate, side == 0 && posts());
            }
            lane.peer = remote.get((sides - 1) * endpoint.lanes.size() + lane.index);
            endpoint.adapterLimitsRate &=
                    staticRate != 0 && lane.queuePair().settings().route().staticRate() == staticRate;
        }
        if (!endpoint.adapterLimitsRate
                && spec.workload().sends(role)
                && spec.pacing().demandsHardwareLimiter()) {
            throw new RunException(
                    "--rate_limit_type=HW needs a connected InfiniBand queue pair, and a rate in Gb/s that the adapter has a setting for; use SW");
        }
    }

    private void connect(Lane lane, QueuePair queuePair, QpAddress peer, int staticRate, boolean sends) {
        PathSpec path = spec.path();
        Route route = route(lane, peer, staticRate);
        queuePair.readyToReceive(
                route, endpoint.basis.terms().mtuBytes(), peer.qpNumber(), peer.psn(), endpoint.outstandingReads());
        if (!sends) {
            return;
        }
        int reads = Math.min(
                Math.min(peer.reads(), endpoint.outstandingReads()),
                endpoint.basis.adapter().attributes().maxReadsAsInitiator());
        queuePair.readyToSend(lane.psn, path.ackTimeout(), path.retryCount(), reads);
        if (spec.workload().transport() == Transport.UD) {
            if (path.multicastGroup().equals(Optional.of(peer.gid()))
                    && spec.workload().isPingPong()) {
                throw new RunException(
                        "both ends have the same --MGID, so each would take its own messages for answers; give them different groups");
            }
            if (peer.qpNumber() == MULTICAST_QP) {
                join(lane.port, peer.gid());
            }
            lane.datagramTarget = new Target.Datagram(
                    endpoint.owned.push(lane.group.domain.createAddressHandle(route)), peer.qpNumber(), QueuePair.QKEY);
        }
    }

    private Route route(Lane lane, QpAddress peer, int staticRate) {
        PathSpec path = spec.path();
        Optional<Route.Global> global = Optional.empty();
        if (endpoint.basis.terms().usesGid()) {
            GidEntry own = lane.port.gid();
            if (own.gid().isIpv4() != peer.gid().isIpv4()) {
                throw new RunException(
                        "this end's GID is " + own.gid().toAddress().getHostAddress() + " and the peer's is "
                                + peer.gid().toAddress().getHostAddress()
                                + ", but both must be IPv4 or both IPv6; give both ends --ipv6, or matching --gid-index values");
            }
            global = Optional.of(new Route.Global(
                    peer.gid(), own.index(), path.trafficClass(), path.flowLabel(lane.index), HOP_LIMIT));
        }
        return new Route(
                lane.port.number(), path.destinationLid().orElse(peer.lid()), path.serviceLevel(), staticRate, global);
    }

    /** The adapter's code for the rate limit, or 0 where the loop must keep to it. */
    private int staticRate() {
        RateLimit limit = spec.pacing().rateLimit().orElse(null);
        boolean possible = limit != null
                && limit.limiter() != RateLimit.Limiter.SOFTWARE
                && limit.unit() == RateLimit.Unit.GIGABITS
                && spec.workload().transport() != Transport.UD
                && endpoint.basis.adapter().firstPort().linkLayer() == LinkLayer.INFINIBAND;
        return limit != null && possible ? StaticRate.code(limit.rate()) : 0;
    }
}
