package rdmabench.endpoint;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import rdmabench.memory.Buffer;
import rdmabench.memory.GpuBuffer;
import rdmabench.memory.RegisteredBuffer;
import rdmabench.os.CloseStack;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.Access;
import rdmabench.verbs.ProtectionDomain;

/** Allocates, registers and fills the memory of an endpoint. */
final class Buffers {
    /** A prime, so that the pattern lines up with no packet, page or slot. */
    private static final int PATTERN_BYTES = 1021;
    /** Both ends of a verified test make the same pattern. */
    private static final long PATTERN_SEED = 0x72646d61;

    private Buffers() {}

    /** The rights that the peer needs, and no more. */
    static Set<Access> peerRights(Operation operation) {
        if (operation.isSend()) {
            return EnumSet.noneOf(Access.class);
        }
        if (operation.isWrite()) {
            return EnumSet.of(Access.REMOTE_WRITE);
        }
        return EnumSet.of(operation == Operation.READ ? Access.REMOTE_READ : Access.REMOTE_ATOMIC);
    }

    /** Returns each queue pair's areas. As in perftest, a region holds all its local areas and then all its exposed ones. */
    static List<Areas> allocate(EndpointContext context, CloseStack owned) {
        ProtectionDomain domain = context.domain();
        TestSpec spec = context.spec();
        long areaBytes = context.layout().areaBytes();
        MemorySpec memory = spec.memory();
        int qps = spec.queues().qps();
        int qpsPerRegion = memory.regionPerQp() ? 1 : qps;
        long regionBytes = 2L * qpsPerRegion * areaBytes;
        OptionalInt nullKey = memory.nullRegion()
                ? OptionalInt.of(owned.push(domain.allocateNullRegion()).localKey())
                : OptionalInt.empty();
        if (memory.isOnGpu() && spec.workload().operation().isSend()) {
            GpuBuffer.disableScatterToCqe();
        }
        if (memory.compact()
                && spec.workload().metric() == Metric.BANDWIDTH
                && !spec.workload().verified()) {
            RegisteredBuffer only =
                    owned.push(RegisteredBuffer.allocate(domain, memory.location(), areaBytes, access(context)));
            fill(only.buffer(), spec, areaBytes, 1);
            return Collections.nCopies(
                    qps, new Areas(only, 0, 0, nullKey.orElse(only.region().localKey())));
        }
        List<Areas> all = new ArrayList<>();
        while (all.size() < qps) {
            RegisteredBuffer region =
                    owned.push(RegisteredBuffer.allocate(domain, memory.location(), regionBytes, access(context)));
            for (int i = 0; i < qpsPerRegion; i++) {
                all.add(new Areas(
                        region,
                        i * areaBytes,
                        (qpsPerRegion + i) * areaBytes,
                        nullKey.orElse(region.region().localKey())));
            }
            fill(region.buffer(), spec, areaBytes, qpsPerRegion);
        }
        return all;
    }

    static Set<Access> access(EndpointContext context) {
        TestSpec spec = context.spec();
        boolean exposed = context.terms().opensBothEnds()
                || spec.workload().sends(context.role().opposite());
        Set<Access> access = exposed ? peerRights(spec.workload().operation()) : EnumSet.noneOf(Access.class);
        access.add(Access.LOCAL_WRITE);
        if (context.adapter().device().isIwarp() && spec.workload().operation() == Operation.READ) {
            // On iWARP the answer to a read arrives as a remote write.
            access.add(Access.REMOTE_WRITE);
        }
        if (spec.memory().onDemandPaging()) {
            access.add(Access.ON_DEMAND);
        }
        if (spec.relaxesOrdering()) {
            access.add(Access.RELAXED_ORDERING);
        }
        return access;
    }

    private static void fill(Buffer buffer, TestSpec spec, long areaBytes, int qps) {
        Workload workload = spec.workload();
        long bytes = buffer.memory().byteSize();
        if (workload.verified()) {
            // Only the sources get the pattern. A message that never arrived must not find it already there.
            byte[] pattern = randomPattern();
            buffer.fill(0, bytes, new byte[1]);
            for (int i = 0; i < qps; i++) {
                buffer.fill(((workload.operation() == Operation.READ ? qps : 0) + i) * areaBytes, areaBytes, pattern);
            }
        } else if (!spec.memory().payloadWords().isEmpty()) {
            ByteBuffer words = ByteBuffer.allocate(spec.memory().payloadWords().size() * Integer.BYTES)
                    .order(ByteOrder.LITTLE_ENDIAN);
            spec.memory().payloadWords().forEach(words::putInt);
            buffer.fill(0, bytes, words.array());
        } else if (workload.watchesMemory()) {
            buffer.fill(0, bytes, new byte[1]);
        } else if (!(spec.memory().location() instanceof MemorySpec.MappedFile)) {
            buffer.fill(0, bytes, randomPattern());
        }
    }

    private static byte[] randomPattern() {
        byte[] pattern = new byte[PATTERN_BYTES];
        new Random(PATTERN_SEED).nextBytes(pattern);
        return pattern;
    }
}
