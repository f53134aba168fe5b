package rdmabench.verbs;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import rdmabench.bindings.rdma.ibv_device_attr;
import rdmabench.bindings.rdma.rdma_h;

/** The identity and limits of a device. */
public record DeviceAttributes(
        String firmware,
        int vendorId,
        int partId,
        int ports,
        int maxQps,
        int maxQueueDepth,
        int maxCompletions,
        int maxReadsAsTarget,
        int maxReadsAsInitiator,
        boolean supportsAtomics,
        long nodeGuid,
        long systemImageGuid) {
    /** A device may claim more, but a queue pair holds each read depth in one byte. */
    private static final int MOST_READS = 255;

    private static final int AMAZON = 0x1d0f;

    /** Amazon's adapter, which has only datagrams, signals every send and addresses its peers by GID. */
    public boolean isEfa() {
        return vendorId == AMAZON;
    }

    static DeviceAttributes of(MemorySegment attr) {
        return new DeviceAttributes(
                ibv_device_attr.fw_ver(attr).getString(0),
                ibv_device_attr.vendor_id(attr),
                ibv_device_attr.vendor_part_id(attr),
                Byte.toUnsignedInt(ibv_device_attr.phys_port_cnt(attr)),
                ibv_device_attr.max_qp(attr),
                ibv_device_attr.max_qp_wr(attr),
                ibv_device_attr.max_cqe(attr),
                Math.min(MOST_READS, ibv_device_attr.max_qp_rd_atom(attr)),
                Math.min(MOST_READS, ibv_device_attr.max_qp_init_rd_atom(attr)),
                ibv_device_attr.atomic_cap(attr) != rdma_h.IBV_ATOMIC_NONE(),
                fromBigEndian(ibv_device_attr.node_guid(attr)),
                fromBigEndian(ibv_device_attr.sys_image_guid(attr)));
    }

    private static long fromBigEndian(long value) {
        return ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? value : Long.reverseBytes(value);
    }
}
