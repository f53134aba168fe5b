package rdmabench.cli.perftest;

import java.util.Locale;
import java.util.Optional;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.Workload;

/** One of perftest's commands. */
public enum Tool {
    IB_SEND_BW(Operation.SEND, Metric.BANDWIDTH, "Bandwidth of sends"),
    IB_SEND_LAT(Operation.SEND, Metric.LATENCY, "One-way latency of sends"),
    IB_WRITE_BW(Operation.WRITE, Metric.BANDWIDTH, "Bandwidth of RDMA writes"),
    IB_WRITE_LAT(Operation.WRITE, Metric.LATENCY, "One-way latency of RDMA writes"),
    IB_READ_BW(Operation.READ, Metric.BANDWIDTH, "Bandwidth of RDMA reads"),
    IB_READ_LAT(Operation.READ, Metric.LATENCY, "Round-trip latency of RDMA reads"),
    IB_ATOMIC_BW(Operation.FETCH_AND_ADD, Metric.BANDWIDTH, "Rate of atomic operations"),
    IB_ATOMIC_LAT(Operation.FETCH_AND_ADD, Metric.LATENCY, "Round-trip latency of atomic operations"),
    RAW_ETHERNET_BW(Operation.SEND, Metric.BANDWIDTH, "Bandwidth of raw Ethernet frames"),
    RAW_ETHERNET_LAT(Operation.SEND, Metric.LATENCY, "One-way latency of raw Ethernet frames");

    private final Operation operation;
    private final Metric metric;
    private final String summary;

    Tool(Operation operation, Metric metric, String summary) {
        this.operation = operation;
        this.metric = metric;
        this.summary = summary;
    }

    public static Optional<Tool> named(String name) {
        for (Tool tool : values()) {
            if (tool.commandName().equals(name)) {
                return Optional.of(tool);
            }
        }
        return Optional.empty();
    }

    public String commandName() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String summary() {
        return summary;
    }

    boolean isRaw() {
        return this == RAW_ETHERNET_BW || this == RAW_ETHERNET_LAT;
    }

    /** Before options choose a variant of it. */
    Operation operation() {
        return operation;
    }

    Metric metric() {
        return metric;
    }

    int defaultSizeBytes() {
        if (operation.isAtomic()) {
            return Workload.ATOMIC_BYTES;
        }
        return metric == Metric.BANDWIDTH ? 65_536 : 2;
    }

    int defaultIterations() {
        return this == IB_WRITE_BW ? 5000 : 1000;
    }
}
