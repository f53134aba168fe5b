package rdmabench.endpoint;

import java.util.List;
import org.jspecify.annotations.Nullable;
import rdmabench.loop.LoopPlan;
import rdmabench.loop.WarmUp;
import rdmabench.result.BandwidthResult;
import rdmabench.result.LatencyResult;
import rdmabench.spec.RateLimit;
import rdmabench.spec.RunLength;

/** An endpoint with all its connections. It never changes, and it can run until the endpoint is closed. */
public final class ConnectedEndpoint {
    final Endpoint endpoint;
    final List<ConnectedLane> lanes;
    final boolean adapterLimitsRate;

    /** Null unless this is a raw Ethernet test. */
    final RawLink.@Nullable Traffic raw;

    ConnectedEndpoint(
            Endpoint endpoint, List<ConnectedLane> lanes, boolean adapterLimitsRate, RawLink.@Nullable Traffic raw) {
        this.endpoint = endpoint;
        this.lanes = List.copyOf(lanes);
        this.adapterLimitsRate = adapterLimitsRate;
        this.raw = raw;
    }

    /** Each run does this first. Calling it earlier shortens the wait for the first run. */
    public void warmUp() {
        EndpointContext context = endpoint.context;
        WarmUp.run(context.spec(), context.role(), mode(), context.postsCredits());
    }

    /** The length must be no longer than the test's. */
    public BandwidthResult measureBandwidth(int sizeBytes, RunLength length, Oversight oversight) {
        return new Run(this, sizeBytes, length, oversight).execute().bandwidth();
    }

    /** The length must be no longer than the test's. */
    public LatencyResult measureLatency(int sizeBytes, RunLength length, Oversight oversight) {
        return new Run(this, sizeBytes, length, oversight).execute().latency();
    }

    /** Each QP's own address. */
    public List<QpAddress> addresses() {
        return lanes.stream()
                .map(lane -> endpoint.addressOf(lane.lane(), lane.queuePair()))
                .toList();
    }

    List<ConnectedLane> lanesOf(QueueGroup group) {
        return lanes.subList(group.firstLane, group.firstLane + group.laneCount);
    }

    LoopPlan plan(QueueGroup group, int sizeBytes, RunLength length) {
        EndpointContext context = endpoint.context;
        RateLimit limit =
                adapterLimitsRate ? null : context.spec().pacing().rateLimit().orElse(null);
        double messagesPerSecond =
                limit == null ? 0 : limit.messagesPerSecond(sizeBytes) * group.laneCount / lanes.size();
        return new LoopPlan(
                context.spec(),
                context.role(),
                length,
                mode(),
                context.postsCredits(),
                messagesPerSecond,
                context.outstandingReads());
    }

    private LoopPlan.Mode mode() {
        return raw == null ? LoopPlan.Mode.AT_ONCE : raw.mode();
    }
}
