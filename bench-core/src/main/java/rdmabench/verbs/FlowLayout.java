package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import rdmabench.bindings.rdma.ibv_flow_attr;
import rdmabench.bindings.rdma.ibv_flow_eth_filter;
import rdmabench.bindings.rdma.ibv_flow_ipv4_ext_filter;
import rdmabench.bindings.rdma.ibv_flow_ipv6_filter;
import rdmabench.bindings.rdma.ibv_flow_spec_eth;
import rdmabench.bindings.rdma.ibv_flow_spec_ipv4_ext;
import rdmabench.bindings.rdma.ibv_flow_spec_ipv6;
import rdmabench.bindings.rdma.ibv_flow_spec_tcp_udp;
import rdmabench.bindings.rdma.ibv_flow_tcp_udp_filter;
import rdmabench.bindings.rdma.rdma_h;

/** Lays a rule out as an {@code ibv_flow_attr} followed by its specifications. Each has a value and a mask, in network order. */
final class FlowLayout {
    private static final int MAC_BYTES = 6;
    private static final int FLOW_LABEL_BITS = 0xfffff;

    private final MemorySegment attr;
    private MemorySegment value = MemorySegment.NULL;
    private MemorySegment mask = MemorySegment.NULL;

    private FlowLayout(MemorySegment attr) {
        this.attr = attr;
    }

    static MemorySegment of(FlowRule rule, int port, Arena arena) {
        MemorySegment attr = arena.allocate(
                ibv_flow_attr.sizeof()
                        + ibv_flow_spec_eth.sizeof()
                        + ibv_flow_spec_ipv6.sizeof()
                        + ibv_flow_spec_tcp_udp.sizeof(),
                Long.BYTES);
        ibv_flow_attr.port(attr, (byte) port);
        ibv_flow_attr.size(attr, (short) ibv_flow_attr.sizeof());
        if (rule instanceof FlowRule.Match match) {
            ibv_flow_attr.type(attr, rdma_h.IBV_FLOW_ATTR_NORMAL());
            FlowLayout layout = new FlowLayout(attr);
            layout.addEthernet(match);
            match.ip().ifPresent(layout::addIp);
            match.ports().ifPresent(layout::addPorts);
        } else {
            ibv_flow_attr.type(
                    attr,
                    rule == FlowRule.CatchAll.SNIFFER
                            ? rdma_h.IBV_FLOW_ATTR_SNIFFER()
                            : rdma_h.IBV_FLOW_ATTR_ALL_DEFAULT());
        }
        return attr;
    }

    private void addEthernet(FlowRule.Match match) {
        begin(rdma_h.IBV_FLOW_SPEC_ETH(), ibv_flow_spec_eth.layout());
        demand(ibv_flow_eth_filter.dst_mac$offset(), MAC_BYTES, match.destinationMac(), -1);
        match.etherType().ifPresent(type -> demand(ibv_flow_eth_filter.ether_type$offset(), Short.BYTES, type, -1));
    }

    private void addIp(FlowRule.Ip ip) {
        if (ip.version6()) {
            begin(rdma_h.IBV_FLOW_SPEC_IPV6(), ibv_flow_spec_ipv6.layout());
            demandIp(
                    ip,
                    ibv_flow_ipv6_filter.src_ip$offset(),
                    ibv_flow_ipv6_filter.dst_ip$offset(),
                    ibv_flow_ipv6_filter.traffic_class$offset());
            ip.flowLabel()
                    .ifPresent(label ->
                            demand(ibv_flow_ipv6_filter.flow_label$offset(), Integer.BYTES, label, FLOW_LABEL_BITS));
        } else {
            begin(rdma_h.IBV_FLOW_SPEC_IPV4_EXT(), ibv_flow_spec_ipv4_ext.layout());
            demandIp(
                    ip,
                    ibv_flow_ipv4_ext_filter.src_ip$offset(),
                    ibv_flow_ipv4_ext_filter.dst_ip$offset(),
                    ibv_flow_ipv4_ext_filter.tos$offset());
        }
    }

    private void addPorts(FlowRule.Ports ports) {
        begin(ports.tcp() ? rdma_h.IBV_FLOW_SPEC_TCP() : rdma_h.IBV_FLOW_SPEC_UDP(), ibv_flow_spec_tcp_udp.layout());
        demand(ibv_flow_tcp_udp_filter.src_port$offset(), Short.BYTES, ports.source(), -1);
        demand(ibv_flow_tcp_udp_filter.dst_port$offset(), Short.BYTES, ports.destination(), -1);
    }

    /** Every specification starts with the same two fields. */
    private void begin(int type, GroupLayout layout) {
        short offset = ibv_flow_attr.size(attr);
        MemorySegment spec = attr.asSlice(offset, layout.byteSize());
        spec.set(ValueLayout.JAVA_INT, ibv_flow_spec_eth.type$offset(), type);
        spec.set(ValueLayout.JAVA_SHORT, ibv_flow_spec_eth.size$offset(), (short) layout.byteSize());
        value = spec.asSlice(layout.byteOffset(MemoryLayout.PathElement.groupElement("val")));
        mask = spec.asSlice(layout.byteOffset(MemoryLayout.PathElement.groupElement("mask")));
        ibv_flow_attr.size(attr, (short) (offset + layout.byteSize()));
        ibv_flow_attr.num_of_specs(attr, (byte) (ibv_flow_attr.num_of_specs(attr) + 1));
    }

    private void demandIp(FlowRule.Ip ip, long sourceOffset, long destinationOffset, long classOffset) {
        ip.source().ifPresent(address -> demand(sourceOffset, address.getAddress()));
        ip.destination().ifPresent(address -> demand(destinationOffset, address.getAddress()));
        ip.trafficClass().ifPresent(trafficClass -> demand(classOffset, 1, trafficClass, -1));
    }

    private void demand(long offset, byte[] bytes) {
        for (int i = 0; i < bytes.length; i++) {
            demand(offset + i, 1, bytes[i], -1);
        }
    }

    private void demand(long offset, int bytes, long number, long bits) {
        for (int i = 0; i < bytes; i++) {
            int shift = Byte.SIZE * (bytes - 1 - i);
            value.set(ValueLayout.JAVA_BYTE, offset + i, (byte) (number >> shift));
            mask.set(ValueLayout.JAVA_BYTE, offset + i, (byte) (bits >> shift));
        }
    }
}
