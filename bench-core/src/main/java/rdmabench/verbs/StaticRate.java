package rdmabench.verbs;

import java.util.Map;
import rdmabench.bindings.rdma.rdma_h;

/** The rate limits that an InfiniBand adapter can set on a QP. */
public final class StaticRate {
    private static final Map<Double, Integer> CODES_BY_GBPS = Map.ofEntries(
            Map.entry(2.5, rdma_h.IBV_RATE_2_5_GBPS()),
            Map.entry(5.0, rdma_h.IBV_RATE_5_GBPS()),
            Map.entry(10.0, rdma_h.IBV_RATE_10_GBPS()),
            Map.entry(14.0, rdma_h.IBV_RATE_14_GBPS()),
            Map.entry(20.0, rdma_h.IBV_RATE_20_GBPS()),
            Map.entry(25.0, rdma_h.IBV_RATE_25_GBPS()),
            Map.entry(28.0, rdma_h.IBV_RATE_28_GBPS()),
            Map.entry(30.0, rdma_h.IBV_RATE_30_GBPS()),
            Map.entry(40.0, rdma_h.IBV_RATE_40_GBPS()),
            Map.entry(50.0, rdma_h.IBV_RATE_50_GBPS()),
            Map.entry(56.0, rdma_h.IBV_RATE_56_GBPS()),
            Map.entry(60.0, rdma_h.IBV_RATE_60_GBPS()),
            Map.entry(80.0, rdma_h.IBV_RATE_80_GBPS()),
            Map.entry(100.0, rdma_h.IBV_RATE_100_GBPS()),
            Map.entry(112.0, rdma_h.IBV_RATE_112_GBPS()),
            Map.entry(120.0, rdma_h.IBV_RATE_120_GBPS()),
            Map.entry(168.0, rdma_h.IBV_RATE_168_GBPS()),
            Map.entry(200.0, rdma_h.IBV_RATE_200_GBPS()),
            Map.entry(300.0, rdma_h.IBV_RATE_300_GBPS()),
            Map.entry(400.0, rdma_h.IBV_RATE_400_GBPS()),
            Map.entry(600.0, rdma_h.IBV_RATE_600_GBPS()));

    private StaticRate() {}

    /** The code for exactly this rate, or 0 where there is none. */
    public static int code(double gigabitsPerSecond) {
        return CODES_BY_GBPS.getOrDefault(gigabitsPerSecond, 0);
    }
}
