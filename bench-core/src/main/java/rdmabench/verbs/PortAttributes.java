package rdmabench.verbs;

import java.lang.foreign.MemorySegment;
import rdmabench.bindings.rdma.ibv_port_attr;
import rdmabench.bindings.rdma.rdma_h;
import rdmabench.spec.LinkLayer;

/** The result of {@code ibv_query_port}. */
public record PortAttributes(
        State state,
        LinkLayer linkLayer,
        int activeMtuBytes,
        int lid,
        int gidTableLength,
        int pkeyTableLength,
        long maxMessageBytes,
        boolean requiresGrh,
        int maxMtuBytes,
        int subnetManagerLid,
        int physicalState,
        int widthCode,
        int speedCode) {
    /** The logical state. Only an active port carries traffic. */
    public enum State {
        DOWN,
        INIT,
        ARMED,
        ACTIVE
    }

    static PortAttributes of(MemorySegment attr) {
        return new PortAttributes(
                state(ibv_port_attr.state(attr)),
                ibv_port_attr.link_layer(attr) == rdma_h.IBV_LINK_LAYER_ETHERNET()
                        ? LinkLayer.ETHERNET
                        : LinkLayer.INFINIBAND,
                Mtu.bytes(ibv_port_attr.active_mtu(attr)),
                Short.toUnsignedInt(ibv_port_attr.lid(attr)),
                ibv_port_attr.gid_tbl_len(attr),
                Short.toUnsignedInt(ibv_port_attr.pkey_tbl_len(attr)),
                Integer.toUnsignedLong(ibv_port_attr.max_msg_sz(attr)),
                (ibv_port_attr.flags(attr) & rdma_h.IBV_QPF_GRH_REQUIRED()) != 0,
                Mtu.bytes(ibv_port_attr.max_mtu(attr)),
                Short.toUnsignedInt(ibv_port_attr.sm_lid(attr)),
                ibv_port_attr.phys_state(attr),
                ibv_port_attr.active_width(attr),
                // XDR does not fit the older field.
                ibv_port_attr.active_speed_ex(attr) != 0
                        ? ibv_port_attr.active_speed_ex(attr)
                        : Byte.toUnsignedInt(ibv_port_attr.active_speed(attr)));
    }

    private static State state(int code) {
        if (code == rdma_h.IBV_PORT_ACTIVE()) {
            return State.ACTIVE;
        }
        if (code == rdma_h.IBV_PORT_ARMED()) {
            return State.ARMED;
        }
        return code == rdma_h.IBV_PORT_INIT() ? State.INIT : State.DOWN;
    }
}
