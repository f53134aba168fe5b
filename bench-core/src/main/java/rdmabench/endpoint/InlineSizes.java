package rdmabench.endpoint;

import rdmabench.spec.Transport;
import rdmabench.spec.Workload;
import rdmabench.verbs.DeviceAttributes;

/** The largest message that a latency test sends inline unless told otherwise. The figures are perftest's, by vendor. */
final class InlineSizes {
    private static final int INTEL_FIRST_GENERATION = 0x37d1;
    private static final int QLOGIC_SECOND_GENERATION = 0x8000;

    private InlineSizes() {}

    static int usual(DeviceAttributes device, Workload workload) {
        if (!workload.isPingPong()) {
            return 0;
        }
        boolean datagram = workload.transport() == Transport.UD;
        int general = workload.operation().isWrite() ? 220 : datagram ? 188 : 236;
        return switch (device.vendorId()) {
            case 0x02c9, 0x15b3, 0x1425, 0x10df, 0x1dd8 -> general; // Mellanox twice, Chelsio, Emulex, Pensando
            case 0x1077 -> device.partId() < QLOGIC_SECOND_GENERATION ? 128 : general;
            case 0x14e4, 0x1ded -> 96; // Broadcom, Alibaba
            case 0x1d0f, 0x19e5, 0x1f67 -> 32; // Amazon, HiSilicon, Yunsilicon
            case 0x8086 -> device.partId() == INTEL_FIRST_GENERATION ? 48 : 101;
            default -> 0;
        };
    }
}
