package rdmabench.model;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The findings that an inventory, counters, events or a test can give. A finding's code is the name here, and never changes. */
public enum Fault {
    NO_VERBS(Finding.Severity.FAIL),
    NO_DEVICE(Finding.Severity.FAIL),
    DEVICE_UNUSABLE(Finding.Severity.FAIL),
    LOCKED_MEMORY(Finding.Severity.WARN),
    PORT_DOWN(Finding.Severity.FAIL),
    CARD_WITHOUT_DEVICE(Finding.Severity.FAIL),
    BOND_MEMBER_DOWN(Finding.Severity.FAIL),
    UNLIKE_GOOD_HOST(Finding.Severity.FAIL),
    OTHER_VERSION(Finding.Severity.WARN),
    ZERO_NODE_GUID(Finding.Severity.WARN),
    MANAGEMENT_PORT(Finding.Severity.WARN),
    NO_SUBNET_MANAGER(Finding.Severity.FAIL),
    NO_GID(Finding.Severity.FAIL),
    NO_IP_ADDRESS(Finding.Severity.WARN),
    SHARED_SUBNET(Finding.Severity.WARN),
    NARROW_LINK(Finding.Severity.FAIL),
    RATE_BELOW_SIBLING(Finding.Severity.FAIL),
    RATE_BELOW_PEER(Finding.Severity.FAIL),
    PCIE_LIMITS_LINK(Finding.Severity.FAIL),
    PCIE_DOWNGRADED(Finding.Severity.WARN),
    PCIE_SETS_CEILING(Finding.Severity.INFO),
    SMALL_MTU(Finding.Severity.WARN),
    MTU_MISMATCH(Finding.Severity.WARN),
    LINK_LAYER_MISMATCH(Finding.Severity.FAIL),
    GID_MISMATCH(Finding.Severity.FAIL),
    PARTITION_MISMATCH(Finding.Severity.FAIL),
    WRONG_NUMA_NODE(Finding.Severity.WARN),
    CPU_GOVERNOR(Finding.Severity.WARN),
    CPU_QUOTA(Finding.Severity.WARN),
    NO_PEER_MEMORY(Finding.Severity.INFO),
    DISTANT_GPU(Finding.Severity.WARN),
    ACS_REDIRECT(Finding.Severity.WARN),
    IOMMU_TRANSLATION(Finding.Severity.WARN),
    LINK_ERRORS(Finding.Severity.FAIL),
    LINK_FLAP(Finding.Severity.FAIL),
    DEVICE_FAILED(Finding.Severity.FAIL),
    PORT_RECONFIGURED(Finding.Severity.WARN),
    RETRANSMISSION(Finding.Severity.FAIL),
    RETRIES_EXCEEDED(Finding.Severity.WARN),
    PACKETS_DISCARDED(Finding.Severity.WARN),
    RECEIVER_NOT_READY(Finding.Severity.WARN),
    CONGESTION(Finding.Severity.INFO),
    PAST_ERRORS(Finding.Severity.WARN),
    PAST_FLAPS(Finding.Severity.WARN),
    COUNTER_SATURATED(Finding.Severity.WARN),
    SET_UP_FAILED(Finding.Severity.FAIL),
    CONNECTION_FAILED(Finding.Severity.FAIL),
    PACKETS_DROPPED(Finding.Severity.FAIL),
    MTU_BLACK_HOLE(Finding.Severity.FAIL),
    CORRUPT_DATA(Finding.Severity.FAIL),
    TRANSFER_FAILED(Finding.Severity.FAIL),
    SLOW_WRITES(Finding.Severity.FAIL),
    GPU_UNUSABLE(Finding.Severity.FAIL),
    SLOW_GPU(Finding.Severity.FAIL),
    BELOW_EXPECTED(Finding.Severity.FAIL),
    HIGH_LATENCY(Finding.Severity.FAIL),
    STALL(Finding.Severity.FAIL),
    LINK_BROKE(Finding.Severity.FAIL),
    BUSY_PROCESSOR(Finding.Severity.WARN),
    SLOW_TRAFFIC(Finding.Severity.WARN),
    ABOVE_THE_WIRE(Finding.Severity.WARN),
    SLOW_TCP(Finding.Severity.WARN),
    TCP_NOT_MEASURED(Finding.Severity.WARN),
    HOST_LOST(Finding.Severity.FAIL),
    MISSING_PORT(Finding.Severity.FAIL),
    SLOW_PORT(Finding.Severity.FAIL),
    SLOW_HOST(Finding.Severity.FAIL),
    SLOW_PATH(Finding.Severity.FAIL),
    SLOW_FABRIC(Finding.Severity.FAIL),
    INCAST_COLLAPSE(Finding.Severity.FAIL),
    INCAST_UNFAIR(Finding.Severity.WARN),
    SLOW_UNDER_LOAD(Finding.Severity.WARN),
    ODD_ONE_OUT(Finding.Severity.WARN),
    NOT_TESTED(Finding.Severity.WARN),
    NOT_PROVED(Finding.Severity.WARN),
    UNSUPPORTED(Finding.Severity.WARN),
    CM_UNUSABLE(Finding.Severity.WARN),
    RETRY_DROPPED(Finding.Severity.WARN),
    CROSSED_RAILS(Finding.Severity.WARN),
    SLOW_TOGETHER(Finding.Severity.FAIL),
    READS_LIMITED(Finding.Severity.INFO),
    SOFTWARE_DEVICE(Finding.Severity.INFO),
    EVIDENCE_UNKNOWN(Finding.Severity.INFO);

    private final Finding.Severity severity;

    Fault(Finding.Severity severity) {
        this.severity = severity;
    }

    public String code() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public boolean is(Finding finding) {
        return finding.code().equals(code());
    }

    public static boolean isAny(Finding finding, Fault... faults) {
        return Stream.of(faults).anyMatch(fault -> fault.is(finding));
    }

    /** Whether the finding says that a link trained low. Such a link passes if it reaches {@code --expect-gbps}. */
    public static boolean isTrainedLow(Finding finding) {
        return isAny(finding, NARROW_LINK, RATE_BELOW_SIBLING, RATE_BELOW_PEER, PCIE_LIMITS_LINK);
    }

    /** Whether the finding means that the port cannot be measured at all. Other failing ports still carry traffic. */
    public static boolean preventsTraffic(Finding finding) {
        return isAny(
                finding,
                NO_VERBS,
                NO_DEVICE,
                DEVICE_UNUSABLE,
                MISSING_PORT,
                PORT_DOWN,
                NO_SUBNET_MANAGER,
                NO_GID,
                LINK_LAYER_MISMATCH,
                GID_MISMATCH,
                PARTITION_MISMATCH);
    }

    public Finding on(String host, Optional<String> port, String summary, String evidence, String remedy) {
        return new Finding(code(), severity, host, port, summary, evidence, remedy);
    }

    public Finding on(LinkEnd end, String summary, String evidence, String remedy) {
        return on(end.host(), Optional.of(end.portName()), summary, evidence, remedy);
    }
}
