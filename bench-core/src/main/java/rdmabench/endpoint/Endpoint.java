package rdmabench.endpoint;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import rdmabench.memory.Buffer;
import rdmabench.memory.RegisteredBuffer;
import rdmabench.os.Affinity;
import rdmabench.os.CloseStack;
import rdmabench.os.NativeCallException;
import rdmabench.os.Resource;
import rdmabench.os.RunException;
import rdmabench.os.Sysfs;
import rdmabench.os.Topology;
import rdmabench.os.UnsupportedException;
import rdmabench.result.BandwidthResult;
import rdmabench.result.LatencyResult;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Transport;
import rdmabench.verbs.Access;
import rdmabench.verbs.MemoryRegion;
import rdmabench.verbs.ProtectionDomain;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.QueuePairConfig;

/**
 * One end of one test: its memory and CQs. Open it, connect it with {@link AddressLink} or {@link CmLink}, measure, and close it,
 * all on one thread. That thread runs the first loop itself, and keeps the test's CPU affinity until the close.
 */
public final class Endpoint implements Resource {
    /** A lane's credit memory: the count that the peer writes, then the count that this end sends. */
    private static final int CREDIT_BYTES = 2 * Integer.BYTES;

    final EndpointContext context;
    final CpuPlan cpus;
    final List<QueueGroup> groups;
    final List<Lane> lanes;
    final @Nullable RegisteredBuffer credits;

    private final CloseStack owned;
    private int inlineBytes;
    private @Nullable ConnectedEndpoint connected;

    private Endpoint(Adapter adapter, TestSpec spec, Role role, LinkTerms terms, CloseStack owned) {
        this.owned = owned;
        BitSet inherited = Affinity.get();
        cpus = CpuPlan.choose(
                spec.placement(), adapter.device().name(), new Topology(Sysfs.HOST), inherited, Affinity.currentCpu());
        cpus.pinCallingThread(0);
        owned.defer(() -> Affinity.set(inherited));

        ProtectionDomain domain = owned.push(adapter.device().allocateProtectionDomain());
        context = new EndpointContext(adapter, domain, spec, role, terms);
        int qps = spec.queues().qps();
        List<Areas> areas = Buffers.allocate(context, owned);
        credits = context.usesCredits()
                ? owned.push(RegisteredBuffer.allocate(
                        domain, (long) CREDIT_BYTES * qps, EnumSet.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE)))
                : null;
        List<QueueGroup> allGroups = new ArrayList<>();
        List<Lane> allLanes = new ArrayList<>();
        int threads = spec.placement().threads();
        for (int thread = 1; thread <= threads; thread++) {
            int end = qps * thread / threads;
            allGroups.add(new QueueGroup(context, allLanes.size(), end - allLanes.size(), owned));
            for (int index = allLanes.size(); index < end; index++) {
                LocalPort port = adapter.ports().get(index * adapter.ports().size() / qps);
                allLanes.add(new Lane(index, port, allGroups.getLast(), areas.get(index)));
            }
        }
        groups = List.copyOf(allGroups);
        lanes = List.copyOf(allLanes);
        inlineBytes = spec.queues()
                .inlineBytes()
                .orElse(spec.memory().isOnGpu() ? 0 : InlineSizes.usual(adapter.attributes(), spec.workload()));
    }

    /** The caller still owns the adapter, which must outlive the endpoint. */
    public static Endpoint open(Adapter adapter, TestSpec spec, Role role, LinkTerms terms) {
        adapter.requireSupportFor(spec);
        TransportFamily.of(spec.workload().transport()).requireFits(spec.workload(), terms);
        try (CloseStack onFailure = new CloseStack()) {
            Endpoint endpoint = new Endpoint(adapter, spec, role, terms, onFailure.push(new CloseStack()));
            onFailure.transfer();
            return endpoint;
        }
    }

    /** The resource is closed with the endpoint, before all that is older. */
    <T extends Resource> T own(T resource) {
        return owned.push(resource);
    }

    /** Makes a QP. If the device refuses an inline size that the user did not ask for, it asks for less. */
    QueuePair createQueuePair(QueuePairConfig config, Function<QueuePairConfig, QueuePair> factory) {
        while (true) {
            try {
                QueuePair queuePair = factory.apply(config.withInlineBytes(inlineBytes));
                if (config.xrcTarget() == null) {
                    inlineBytes = Math.min(inlineBytes, queuePair.inlineBytes());
                }
                return queuePair;
            } catch (NativeCallException e) {
                if (inlineBytes == 0 || context.spec().queues().inlineBytes().isPresent()) {
                    throw e.isUnsupported() && config.transport() != Transport.RAW_PACKET
                            ? new UnsupportedException(
                                    String.valueOf(e.getMessage()),
                                    context.adapter().device().name() + " has no " + config.transport() + " QPs")
                            : e;
                }
                inlineBytes = (inlineBytes - 1) & -Integer.BYTES;
            }
        }
    }

    QpAddress addressOf(Lane lane, QueuePair queuePair) {
        MemoryRegion region = (credits == null ? lane.areas().buffer() : credits).region();
        return new QpAddress(
                lane.port().attributes().lid(),
                outstandingReads(),
                queuePair.number(),
                lane.psn(),
                region.remoteKey(),
                credits == null ? lane.areas().exposed() : creditAddress(credits, lane),
                lane.port().gid().gid(),
                0);
    }

    static long creditAddress(RegisteredBuffer credits, Lane lane) {
        return credits.memory().address() + (long) lane.index() * CREDIT_BYTES;
    }

    /** The last step of every link. */
    ConnectedEndpoint complete(
            List<ConnectedLane> connectedLanes, boolean adapterLimitsRate, RawLink.@Nullable Traffic raw) {
        connected = new ConnectedEndpoint(this, connectedLanes, adapterLimitsRate, raw);
        return connected;
    }

    private ConnectedEndpoint connected() {
        if (connected == null) {
            throw new RunException("the endpoint is not connected; call connect on its link first");
        }
        return connected;
    }

    /** The largest message that goes inline, as the device granted it. */
    public int inlineBytes() {
        return inlineBytes;
    }

    /** The reads or atomics that the peer may have outstanding on one QP of this end. */
    public int outstandingReads() {
        return context.outstandingReads();
    }

    /** Where the first QP's memory lives. */
    public Buffer firstBuffer() {
        return lanes.getFirst().areas().buffer().buffer();
    }

    /** Sends one queue's worth of unmeasured messages. A peer that posts receives would count them, so it must be passive. */
    public void sendUnmeasured(int sizeBytes, Oversight oversight) {
        QueueSpec queues = context.spec().queues();
        measureBandwidth(
                sizeBytes, new RunLength.Counted(queues.txDepth() - queues.txDepth() % queues.postList()), oversight);
    }

    public BandwidthResult measureBandwidth(int sizeBytes, Oversight oversight) {
        return measureBandwidth(sizeBytes, context.spec().workload().length(), oversight);
    }

    /** With a length of its own, which must be no longer than the test's. */
    public BandwidthResult measureBandwidth(int sizeBytes, RunLength length, Oversight oversight) {
        return connected().measureBandwidth(sizeBytes, length, oversight);
    }

    public LatencyResult measureLatency(int sizeBytes, Oversight oversight) {
        return measureLatency(sizeBytes, context.spec().workload().length(), oversight);
    }

    /** With a length of its own, which must be no longer than the test's. */
    public LatencyResult measureLatency(int sizeBytes, RunLength length, Oversight oversight) {
        return connected().measureLatency(sizeBytes, length, oversight);
    }

    @Override
    public void close() {
        owned.close();
    }
}
