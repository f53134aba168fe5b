package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.OptionalInt;
import rdmabench.bindings.libc.libc_h;
import rdmabench.bindings.rdma.ibv_ah_attr;
import rdmabench.bindings.rdma.ibv_qp_attr;
import rdmabench.bindings.rdma.ibv_qp_rate_limit_attr;
import rdmabench.bindings.rdma.rdma_h;
import rdmabench.bindings.rdma.verbs_context;
import rdmabench.os.Convention;
import rdmabench.os.NativeCallException;
import rdmabench.os.Resource;

/** The calls for a raw packet QP. It has no peer, so it needs only a port number to start. */
public record RawPacketQueue(Device device, QueuePair queuePair, int port) {
    /** Explains why a device refused to create a raw packet QP. */
    public static NativeCallException refusal(Device device, NativeCallException e) {
        String cause;
        if (e.errno() == libc_h.EPERM() || e.errno() == libc_h.EACCES()) {
            cause = "raw packet queue pairs need CAP_NET_RAW; run as root, and in a container add that capability";
        } else if (e.errno() == libc_h.ENOMEM()) {
            return e;
        } else {
            cause = device.name() + " has no raw packet queue pairs"
                    + (e.errno() == libc_h.EINVAL() ? ", or refuses their depth or inline size" : "");
        }
        return NativeCallException.of("ibv_create_qp", e.errno(), cause);
    }

    public void start(OptionalInt serviceLevel, boolean sends) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_qp_attr.allocate(arena);
            ibv_qp_attr.port_num(attr, (byte) port);
            queuePair.transition(attr, rdma_h.IBV_QP_PORT(), rdma_h.IBV_QPS_INIT(), "INIT");
            ibv_ah_attr.port_num(ibv_qp_attr.ah_attr(attr), (byte) port);
            ibv_ah_attr.sl(ibv_qp_attr.ah_attr(attr), (byte) serviceLevel.orElse(0));
            queuePair.transition(attr, serviceLevel.isPresent() ? rdma_h.IBV_QP_AV() : 0, rdma_h.IBV_QPS_RTR(), "RTR");
            if (sends) {
                queuePair.transition(attr, 0, rdma_h.IBV_QPS_RTS(), "RTS");
            }
        }
    }

    /** The rule holds until the result is closed. */
    public Resource steer(FlowRule rule) {
        ProviderOps ops = device.ops();
        try (Arena arena = Arena.ofConfined()) {
            long flow = ops.create(
                    "ibv_create_flow",
                    verbs_context.ibv_create_flow$offset(),
                    "flow steering",
                    queuePair.address(),
                    FlowLayout.of(rule, port, arena).address());
            return () -> ops.call("ibv_destroy_flow", verbs_context.ibv_destroy_flow$offset(), flow);
        } catch (NativeCallException e) {
            throw NativeCallException.of(
                    "ibv_create_flow",
                    e.errno(),
                    device.name() + " has no flow steering, no room for another rule, or cannot match these headers");
        }
    }

    /** Sets the adapter's packet pacing. */
    public void pace(long kilobitsPerSecond, int typicalFrameBytes) {
        String name = "ibv_modify_qp_rate_limit";
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_qp_rate_limit_attr.allocate(arena);
            ibv_qp_rate_limit_attr.rate_limit(attr, Math.clamp(kilobitsPerSecond, 1, Integer.MAX_VALUE));
            ibv_qp_rate_limit_attr.typical_pkt_sz(attr, (short) typicalFrameBytes);
            device.ops()
                    .findExtended(name, verbs_context.modify_qp_rate_limit$offset(), Convention.ERROR_NUMBER)
                    .orElseThrow(() -> new NativeCallException(name, libc_h.EOPNOTSUPP()))
                    .call(queuePair.address(), attr.address());
        } catch (NativeCallException e) {
            throw e.because(device.name() + " cannot pace packets at this rate; use --rate_limit_type=SW");
        }
    }
}
