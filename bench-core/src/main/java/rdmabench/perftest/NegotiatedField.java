package rdmabench.perftest;

import java.util.List;

/**
 * A field of the negotiation record that the two ends compare. Those from {@link #ROLE} on are rdmabench's own, in
 * bytes that perftest leaves unread.
 */
enum NegotiatedField {
    MODE(0, "mode", "one size", "--all", "--run_infinitely"),
    CONNECTION(4, "--connection", "RC", "UC", "UD", "RawEth", "XRC", "DC", "SRD"),
    VERB(8, "verb", "SEND", "SEND_IMM", "WRITE", "WRITE_IMM", "READ", "ATOMIC"),
    TEST(12, "test", "latency", "bandwidth"),
    ATOMIC_TYPE(16, "--atomic_type", "CMP_AND_SWAP", "FETCH_AND_ADD"),
    TIMED(20, "run length", "--iters", "--duration"),
    UNIT(24, "--report_gbits", "on", "off"),
    SIZE(32, "--size"),
    ITERATIONS(40, "--iters"),
    ENCRYPTION(48, "--aes_xts", "off", "on"),
    QPS(52, "--qp"),
    SECONDS(56, "--duration"),
    CM(60, "-R or -z", "off", "on"),
    NO_ENHANCED_REORDER(68, "--no_enhanced_reorder", "off", "on"),
    SIGNATURES(72, "--sig_offload", "off", "on"),
    VALIDATION(76, "--data_validation", "off", "on"),
    ROLE(80, "--reversed", "off", "on"),
    BIDIRECTIONAL(84, "--bidirectional", "off", "on"),
    CM_QPS(88, "--rdma_cm", "off", "on"),
    MULTICAST(92, "--mcg", "off", "on"),
    DUAL_PORT(96, "--dualport", "off", "on"),
    PER_PORT(100, "--report-per-port", "off", "on"),
    VERIFIED_DEPTH(104, "--tx-depth, with --data_validation,"),
    CREDIT_DEPTH(108, "--rx-depth, on iWARP,"),
    LINK_LAYER(112, "link layer", "InfiniBand", "Ethernet");

    final int offset;
    private final String label;

    @SuppressWarnings("ImmutableEnumChecker") // List.of gives an immutable list.
    private final List<String> valueNames;

    NegotiatedField(int offset, String label, String... valueNames) {
        this.offset = offset;
        this.label = label;
        this.valueNames = List.of(valueNames);
    }

    boolean isLong() {
        return this == SIZE || this == ITERATIONS;
    }

    boolean isOurs() {
        return offset >= ROLE.offset;
    }

    String mismatch(long local, long remote) {
        return label + " mismatch: local=" + name(local) + ", remote=" + name(remote);
    }

    private String name(long value) {
        return value >= 0 && value < valueNames.size() ? valueNames.get((int) value) : Long.toString(value);
    }
}
