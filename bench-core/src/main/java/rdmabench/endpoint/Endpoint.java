package rdmabench.endpoint;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import rdmabench.ethernet.EthernetSpec;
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
import rdmabench.spec.Workload;
import rdmabench.verbs.Access;
import rdmabench.verbs.MemoryRegion;
import rdmabench.verbs.ProtectionDomain;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.QueuePairConfig;
import rdmabench.verbs.SharedReceiveQueue;

/**
 * One end of one test. Open it, connect it with {@link AddressLink} or {@link CmLink}, measure, and close it, all on
 * one thread. That thread runs the first loop itself, and keeps the test's affinity until the close.
 */
public final class Endpoint implements Resource {
    /** What every part of an endpoint is built on. */
    record Basis(Adapter adapter, ProtectionDomain domain, TestSpec spec, Role role, LinkTerms terms) {
        boolean usesCredits() {
            return adapter.usesCreditsFor(spec.workload());
        }

        /**
         * Whether each end tells the other how far it has checked. In hours of verified writes the sender would otherwise
         * outrun the checking, and the retransmissions that follow would be blamed on the link.
         */
        boolean reportsChecking() {
            Workload workload = spec.workload();
            return workload.verified()
                    && workload.operation().isWrite()
                    && workload.bidirectional()
                    && workload.length() instanceof RunLength.Endless;
        }

        boolean postsCredits() {
            return usesCredits() || reportsChecking();
        }

        Geometry geometry() {
            return new Geometry(spec.workload(), spec.queues(), terms);
        }
    }

    /** A lane's credit memory: the count that the peer writes, then the count that this end sends. */
    static final int CREDIT_BYTES = 2 * Integer.BYTES;

    final Basis basis;
    final CpuPlan cpus;
    final List<QueueGroup> groups = new ArrayList<>();
    final List<Lane> lanes = new ArrayList<>();
    final @Nullable RegisteredBuffer credits;
    final CloseStack owned;
    /** Whether the adapter holds the rate down, so that the loop need not. */
    boolean adapterLimitsRate;

    /** Set by {@link RawLink}, as are the frames of an end that sends. */
    @Nullable
    EthernetSpec ethernet;

    @Nullable
    FrameRing frames;

    private int inlineBytes;

    private Endpoint(Adapter adapter, TestSpec spec, Role role, LinkTerms terms, CloseStack owned) {
        this.owned = owned;
        BitSet inherited = Affinity.get();
        cpus = CpuPlan.choose(
                spec.placement(), adapter.device().name(), new Topology(Sysfs.HOST), inherited, Affinity.currentCpu());
        cpus.pinCallingThread(0);
        owned.defer(() -> Affinity.set(inherited));

        ProtectionDomain domain = owned.push(adapter.device().allocateProtectionDomain());
        basis = new Basis(adapter, domain, spec, role, terms);
        int qps = spec.queues().qps();
        List<Areas> areas = Buffers.allocate(basis, owned);
        credits = basis.usesCredits()
                ? owned.push(RegisteredBuffer.allocate(
                        domain, (long) CREDIT_BYTES * qps, EnumSet.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE)))
                : null;
        int threads = spec.placement().threads();
        for (int thread = 1; thread <= threads; thread++) {
            int end = qps * thread / threads;
            QueueGroup group = new QueueGroup(basis, end - lanes.size(), owned);
            groups.add(group);
            for (int index = lanes.size(); index < end; index++) {
                Lane lane = new Lane(
                        index, adapter.ports().get(index * adapter.ports().size() / qps), group, areas.get(index));
                group.lanes.add(lane);
                lanes.add(lane);
            }
        }
        inlineBytes = spec.queues()
                .inlineBytes()
                .orElse(spec.memory().isOnGpu() ? 0 : InlineSizes.usual(adapter.attributes(), spec.workload()));
    }

    /** The adapter stays the caller's, and must outlive the endpoint. */
    public static Endpoint open(Adapter adapter, TestSpec spec, Role role, LinkTerms terms) {
        adapter.requireSupportFor(spec);
        if (spec.workload().transport() == Transport.UD && spec.workload().sizeBytes() > terms.mtuBytes()) {
            throw new RunException("--size is " + spec.workload().sizeBytes()
                    + ", and a UD message cannot be longer than the MTU, " + terms.mtuBytes());
        }
        try (CloseStack onFailure = new CloseStack()) {
            Endpoint endpoint = new Endpoint(adapter, spec, role, terms, onFailure.push(new CloseStack()));
            onFailure.transfer();
            return endpoint;
        }
    }

    /**
     * Makes a queue pair. If the device refuses an inline size that the user did not ask for, it asks for less.
     */
    QueuePair createQueuePair(QueuePairConfig config, Function<QueuePairConfig, QueuePair> factory) {
        while (true) {
            try {
                QueuePair queuePair = factory.apply(config.withInlineBytes(inlineBytes));
                if (config.xrcTarget() == null) {
                    inlineBytes = Math.min(inlineBytes, queuePair.inlineBytes());
                }
                return queuePair;
            } catch (NativeCallException e) {
                if (inlineBytes == 0 || basis.spec().queues().inlineBytes().isPresent()) {
                    throw e.isUnsupported() && config.transport() != Transport.RAW_PACKET
                            ? new UnsupportedException(
                                    String.valueOf(e.getMessage()),
                                    basis.adapter().device().name() + " has no " + config.transport() + " QPs")
                            : e;
                }
                inlineBytes = (inlineBytes - 1) & -Integer.BYTES;
            }
        }
    }

    QpAddress addressOf(Lane lane, QueuePair queuePair) {
        SharedReceiveQueue shared = lane.group.shared;
        boolean xrc = basis.spec().workload().transport() == Transport.XRC;
        MemoryRegion region = (credits == null ? lane.areas.buffer() : credits).region();
        return new QpAddress(
                lane.port.attributes().lid(),
                outstandingReads(),
                queuePair.number(),
                lane.psn,
                region.remoteKey(),
                credits == null ? lane.areas.exposed() : creditAddress(credits, lane),
                lane.port.gid().gid(),
                xrc && shared != null ? shared.xrcNumber() : 0);
    }

    boolean forwards() {
        return ethernet != null && ethernet.forwards();
    }

    static long creditAddress(RegisteredBuffer credits, Lane lane) {
        return credits.memory().address() + (long) lane.index * CREDIT_BYTES;
    }

    /** The largest message that goes inline, as the device granted it. */
    public int inlineBytes() {
        return inlineBytes;
    }

    /** The reads or atomics that a queue pair of this end takes at once. */
    public int outstandingReads() {
        if (!basis.spec().workload().operation().fetches()) {
            return 1;
        }
        int limit = Math.min(
                basis.adapter().attributes().maxReadsAsTarget(), basis.terms().peerReadLimit());
        return Math.min(limit, basis.spec().queues().outstandingReads().orElse(limit));
    }

    /** Where the first queue pair's memory lives. */
    public Buffer firstBuffer() {
        return lanes.getFirst().areas.buffer().buffer();
    }

    /** Sends one queue's worth of unmeasured messages. A peer that posts receives would count them, so it must be passive. */
    public void sendUnmeasured(int sizeBytes, Oversight oversight) {
        QueueSpec queues = basis.spec().queues();
        new Run(
                        this,
                        sizeBytes,
                        new RunLength.Counted(queues.txDepth() - queues.txDepth() % queues.postList()),
                        oversight)
                .execute();
    }

    public BandwidthResult measureBandwidth(int sizeBytes, Oversight oversight) {
        return measureBandwidth(sizeBytes, basis.spec().workload().length(), oversight);
    }

    /** With a length of its own, which must be no longer than the test's. */
    public BandwidthResult measureBandwidth(int sizeBytes, RunLength length, Oversight oversight) {
        return new Run(this, sizeBytes, length, oversight).execute().bandwidth();
    }

    public LatencyResult measureLatency(int sizeBytes, Oversight oversight) {
        return measureLatency(sizeBytes, basis.spec().workload().length(), oversight);
    }

    /** With a length of its own, which must be no longer than the test's. */
    public LatencyResult measureLatency(int sizeBytes, RunLength length, Oversight oversight) {
        return new Run(this, sizeBytes, length, oversight).execute().latency();
    }

    @Override
    public void close() {
        owned.close();
    }
}
