package rdmabench.endpoint;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import rdmabench.os.RunException;
import rdmabench.spec.LinkLayer;
import rdmabench.spec.Metric;
import rdmabench.spec.PathSpec;
import rdmabench.spec.RateLimit;
import rdmabench.spec.TestSpec;
import rdmabench.verbs.Access;
import rdmabench.verbs.GidEntry;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.QueuePairConfig;
import rdmabench.verbs.Route;
import rdmabench.verbs.StaticRate;

/** Connects an endpoint by addresses that the caller carries between the two ends. */
public final class AddressLink implements DataLink {
    private static final int HOP_LIMIT = 255;

    private final Endpoint endpoint;
    private final TestSpec spec;
    private final TransportFamily family;

    /** Whether this end's QPs go all the way to RTS. As in perftest, they do in any latency test. */
    private final boolean posts;

    private final List<QueuePair> queuePairs = new ArrayList<>();
    private final List<QpAddress> addresses = new ArrayList<>();

    private AddressLink(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.spec = endpoint.context.spec();
        this.family = endpoint.context.family();
        this.posts = spec.workload().sends(endpoint.context.role())
                || spec.workload().metric() == Metric.LATENCY
                || endpoint.context.usesCredits();
    }

    /** Makes the endpoint's QPs. */
    public static AddressLink open(Endpoint endpoint) {
        AddressLink link = new AddressLink(endpoint);
        for (int side = 0; side < link.spec.workload().queuePairsPerStream(); side++) {
            for (Lane lane : endpoint.lanes) {
                link.createQueuePair(lane, side);
            }
        }
        return link;
    }

    private void createQueuePair(Lane lane, int side) {
        Set<Access> peerMay = Buffers.peerRights(spec.workload().operation());
        if (endpoint.context.usesCredits()) {
            peerMay.add(Access.REMOTE_WRITE);
        }
        QueuePairConfig config =
                family.queuePairs(spec.workload(), lane.group(), posts).get(side);
        QueuePair queuePair = endpoint.own(endpoint.createQueuePair(config, lane.group().domain::createQueuePair));
        queuePair.initialize(lane.port().number(), spec.path().pkeyIndex(), peerMay);
        queuePairs.add(queuePair);
        addresses.add(family.publish(endpoint, lane, queuePair, endpoint.addressOf(lane, queuePair)));
    }

    /** With two QPs in each lane, those that send come first and their targets follow. */
    @Override
    public List<QpAddress> addresses() {
        return List.copyOf(addresses);
    }

    @Override
    public ConnectedEndpoint connect(List<QpAddress> remote) {
        int staticRate = staticRate();
        boolean adapterLimitsRate = staticRate != 0;
        int secondSide = queuePairs.size() - endpoint.lanes.size();
        List<ConnectedLane> connected = new ArrayList<>();
        for (Lane lane : endpoint.lanes) {
            QueuePair queuePair = queuePairs.get(lane.index());
            QpAddress peer = remote.get(secondSide + lane.index());
            Route route = readyToReceive(lane, queuePair, peer, staticRate);
            if (posts) {
                readyToSend(lane, queuePair, peer);
            }
            connected.add(
                    posts
                            ? family.reach(endpoint, lane, queuePair, peer, route)
                            : ConnectedLane.toMemory(lane, queuePair, peer));
            if (secondSide > 0) {
                readyToReceive(lane, queuePairs.get(secondSide + lane.index()), remote.get(lane.index()), staticRate);
            }
            adapterLimitsRate =
                    adapterLimitsRate && queuePair.settings().route().staticRate() == staticRate;
        }
        if (!adapterLimitsRate
                && spec.workload().sends(endpoint.context.role())
                && spec.pacing().demandsHardwareLimiter()) {
            throw new RunException(
                    "--rate_limit_type=HW needs a connected InfiniBand queue pair, and a rate in Gb/s that the adapter has a setting for; use SW");
        }
        return endpoint.complete(connected, adapterLimitsRate, null);
    }

    private Route readyToReceive(Lane lane, QueuePair queuePair, QpAddress peer, int staticRate) {
        Route route = route(lane, peer, staticRate);
        queuePair.readyToReceive(
                route, endpoint.context.terms().mtuBytes(), peer.qpNumber(), peer.psn(), endpoint.outstandingReads());
        return route;
    }

    private void readyToSend(Lane lane, QueuePair queuePair, QpAddress peer) {
        int reads = Math.min(
                Math.min(peer.reads(), endpoint.outstandingReads()),
                endpoint.context.adapter().attributes().maxReadsAsInitiator());
        queuePair.readyToSend(lane.psn(), spec.path().ackTimeout(), spec.path().retryCount(), reads);
    }

    private Route route(Lane lane, QpAddress peer, int staticRate) {
        PathSpec path = spec.path();
        Optional<Route.Global> global = Optional.empty();
        if (endpoint.context.terms().usesGid()) {
            GidEntry own = lane.port().gid();
            if (own.gid().isIpv4() != peer.gid().isIpv4()) {
                throw new RunException(
                        "this end's GID is " + own.gid().toAddress().getHostAddress() + " and the peer's is "
                                + peer.gid().toAddress().getHostAddress()
                                + ", but both must be IPv4 or both IPv6; give both ends --ipv6, or matching --gid-index values");
            }
            global = Optional.of(new Route.Global(
                    peer.gid(), own.index(), path.trafficClass(), path.flowLabel(lane.index()), HOP_LIMIT));
        }
        return new Route(
                lane.port().number(),
                path.destinationLid().orElse(peer.lid()),
                path.serviceLevel(),
                staticRate,
                global);
    }

    /** The adapter's code for the rate limit, or 0 where the loop must keep to it. */
    private int staticRate() {
        RateLimit limit = spec.pacing().rateLimit().orElse(null);
        boolean possible = limit != null
                && limit.limiter() != RateLimit.Limiter.SOFTWARE
                && limit.unit() == RateLimit.Unit.GIGABITS
                && family.obeysStaticRate()
                && endpoint.context.adapter().firstPort().linkLayer() == LinkLayer.INFINIBAND;
        return limit != null && possible ? StaticRate.code(limit.rate()) : 0;
    }
}
