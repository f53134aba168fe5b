package rdmabench.verbs;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Optional;
import rdmabench.bindings.rdma.ibv_ah_attr;
import rdmabench.bindings.rdma.ibv_global_route;
import rdmabench.spec.Gid;

/**
 * The address of a remote port, as {@code ibv_ah_attr} holds it.
 *
 * @param staticRate the adapter's code for a rate limit, from {@link StaticRate}; 0 for none
 * @param global the routing header, which Ethernet always needs
 */
public record Route(int port, int remoteLid, int serviceLevel, int staticRate, Optional<Global> global) {
    /** The fields of the global routing header. */
    public record Global(Gid remoteGid, int localGidIndex, int trafficClass, int flowLabel, int hopLimit) {}

    static Route readFrom(MemorySegment attr) {
        MemorySegment grh = ibv_ah_attr.grh(attr);
        Global global = new Global(
                Gid.of(ibv_global_route.dgid(grh).toArray(ValueLayout.JAVA_BYTE)),
                Byte.toUnsignedInt(ibv_global_route.sgid_index(grh)),
                Byte.toUnsignedInt(ibv_global_route.traffic_class(grh)),
                ibv_global_route.flow_label(grh),
                Byte.toUnsignedInt(ibv_global_route.hop_limit(grh)));
        return new Route(
                Byte.toUnsignedInt(ibv_ah_attr.port_num(attr)),
                Short.toUnsignedInt(ibv_ah_attr.dlid(attr)),
                ibv_ah_attr.sl(attr),
                ibv_ah_attr.static_rate(attr),
                ibv_ah_attr.is_global(attr) == 0 ? Optional.empty() : Optional.of(global));
    }

    void writeTo(MemorySegment attr) {
        ibv_ah_attr.port_num(attr, (byte) port);
        ibv_ah_attr.dlid(attr, (short) remoteLid);
        ibv_ah_attr.sl(attr, (byte) serviceLevel);
        ibv_ah_attr.static_rate(attr, (byte) staticRate);
        if (global.isPresent()) {
            Global header = global.get();
            MemorySegment grh = ibv_ah_attr.grh(attr);
            ibv_ah_attr.is_global(attr, (byte) 1);
            ibv_global_route.dgid(grh, MemorySegment.ofArray(header.remoteGid().bytes()));
            ibv_global_route.sgid_index(grh, (byte) header.localGidIndex());
            ibv_global_route.traffic_class(grh, (byte) header.trafficClass());
            ibv_global_route.flow_label(grh, header.flowLabel());
            ibv_global_route.hop_limit(grh, (byte) header.hopLimit());
        }
    }
}
