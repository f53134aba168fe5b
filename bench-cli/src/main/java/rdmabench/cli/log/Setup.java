package rdmabench.cli.log;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.stream.Stream;
import rdmabench.model.Measurement;
import rdmabench.os.RunException;
import rdmabench.spec.Metric;

/** What perftest prints above a table, or as {@code test_info}. */
record Setup(
        Title title, Measurement.Protocol transport, Measurement.Memory memory, int qps, Map<String, String> settings) {
    /** perftest's labels, and the names that rdmabench's own documents give those settings. */
    private static final Map<String, String> SETTINGS = Map.of(
            "Mtu", "MTU",
            "Link type", "link type",
            "Max inline data", "inline size",
            "Outstand reads", "outstanding reads",
            "TX depth", "TX depth",
            "CQ Moderation", "CQ moderation",
            "Post List", "post list",
            "rdma_cm QPs", "RDMA CM");

    private static final List<String> GPU_SWITCHES =
            List.of("Use CUDA memory", "Use ROCm memory", "Use MUSA memory", "Use SUPA memory", "Use ZE memory");

    /** {@code fields} holds the values by perftest's labels, such as {@code Number of qps}. */
    static Setup of(Title title, Map<String, String> fields, boolean allocatedOnGpu) {
        Map<String, String> settings = new TreeMap<>();
        SETTINGS.forEach((label, name) -> Optional.ofNullable(fields.get(label))
                .ifPresent(value -> settings.put(name, value.replace("[B]", ""))));
        boolean gpu = allocatedOnGpu || GPU_SWITCHES.stream().anyMatch(label -> "ON".equals(fields.get(label)));
        return new Setup(
                title,
                transport(fields.getOrDefault("Connection type", "RC")),
                gpu ? Measurement.Memory.GPU : Measurement.Memory.HOST,
                Math.max(1, (int) Words.number(fields.getOrDefault("Number of qps", "1"))),
                settings);
    }

    private static Measurement.Protocol transport(String name) {
        return name.equals("RawEth")
                ? Measurement.Protocol.RAW_PACKET
                : Stream.of(Measurement.Protocol.values())
                        .filter(each -> each.name().equals(name))
                        .findFirst()
                        .orElseThrow(() -> new RunException("its connection type " + name + " is not known"));
    }

    Measurement measurement(Row row, List<Double> samples) {
        boolean isBandwidth = title.metric() == Metric.BANDWIDTH;
        return new Measurement(
                Measurement.Verb.of(title.operation()),
                transport,
                row.sizeBytes(),
                title.flow(),
                Measurement.Purpose.FIRST_TRY,
                memory,
                qps,
                1,
                isBandwidth ? Optional.of(row.bandwidth().withSamples(samples)) : Optional.empty(),
                isBandwidth
                        ? Optional.empty()
                        : Optional.of(row.latency(!title.operation().fetches()).withSamples(samples)),
                OptionalDouble.empty(),
                Optional.empty());
    }
}
