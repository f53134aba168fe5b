package rdmabench.cli.perftest;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.Pacing;
import rdmabench.spec.QueueRequest;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.RateLimit;
import rdmabench.spec.Recording;
import rdmabench.spec.RunLength;
import rdmabench.spec.Transport;
import rdmabench.spec.Workload;

/** Reads the options that say what is sent, and through which queues. */
final class TrafficOptions {

    private static final int MIN_ITERATIONS = 5;
    private static final int DEFAULT_INTERVAL_SECONDS = 5;
    /** perftest polls in fixed batches below this count. */
    private static final int MIN_DYNAMIC_POLLING_ITERATIONS = 3000;

    private static final int FIXED_POLL_BATCH = 16;
    private static final int MAX_PEAK_ITERATIONS = 20_000;

    private final Arguments arguments;
    private final Tool tool;

    TrafficOptions(Arguments arguments) {
        this.arguments = arguments;
        this.tool = arguments.tool();
    }

    Workload workload() {
        arguments.requireCompanion(Flag.DATA_VALIDATION_DEBUG, Flag.DATA_VALIDATION);
        RunLength length = length();
        boolean sweep = arguments.has(Flag.ALL);
        require(!sweep || !(length instanceof RunLength.Endless), "--all cannot be used with --run_infinitely");
        long size = arguments
                .read(Flag.SIZE, "a size such as 512, 4K or 1M", Numbers::bytes)
                .orElse((long) tool.defaultSizeBytes());
        requireRange("--size", size, 1, Integer.MAX_VALUE);
        return new Workload(
                operation(),
                tool.metric(),
                transport(),
                sweep ? Workload.LARGEST_SWEEP_BYTES : (int) size,
                sweep,
                length,
                isTwoWay(),
                arguments.has(Flag.DATA_VALIDATION));
    }

    private boolean isTwoWay() {
        return arguments.has(Flag.BIDIRECTIONAL) || (tool == Tool.RAW_ETHERNET_BW && arguments.has(Flag.FORWARD));
    }

    private int qps() {
        int qps = arguments.integer(Flag.QPS).orElse(1);
        requireRange("--qp", qps, 1, QueueSpec.MAX_QPS);
        return qps;
    }

    /** The frames of a raw client's queue pairs are all alike, so no rule can tell them apart, and the server takes them on one. */
    private int peerQpsPerOwn() {
        return tool == Tool.RAW_ETHERNET_BW && arguments.has(Flag.SERVER) && !isTwoWay() ? qps() : 1;
    }

    private Operation operation() {
        if (arguments.has(Flag.WRITE_WITH_IMMEDIATE)) {
            return Operation.WRITE_WITH_IMMEDIATE;
        }
        if (arguments.has(Flag.SEND_WITH_IMMEDIATE)) {
            return Operation.SEND_WITH_IMMEDIATE;
        }
        return arguments
                                .choice(Flag.ATOMIC_TYPE, "FETCH_AND_ADD", "CMP_AND_SWAP")
                                .orElse(0)
                        == 1
                ? Operation.COMPARE_AND_SWAP
                : tool.operation();
    }

    private Transport transport() {
        if (tool.isRaw()) {
            return Transport.RAW_PACKET;
        }
        String name = arguments.text(Flag.CONNECTION).orElse("RC").toUpperCase(Locale.ROOT);
        require(
                !name.equals("DC") && !name.equals("SRD"),
                "--connection=" + name + " is not supported: it needs the adapter vendor's extensions to the verbs");
        Transport chosen = arguments
                .read(Flag.CONNECTION, "RC, UC, UD or XRC", _ -> {
                    require(!name.equals(Transport.RAW_PACKET.name()), name);
                    return Transport.valueOf(name);
                })
                .orElse(Transport.RC);
        return arguments.has(Flag.MULTICAST) ? Transport.UD : chosen;
    }

    long iterations() {
        long count = arguments
                .read(Flag.ITERATIONS, "a whole number", Numbers::whole)
                .orElse((long) tool.defaultIterations());
        requireRange("--iters", count, MIN_ITERATIONS, 1L << 32);
        return count;
    }

    private RunLength length() {
        long count = iterations();
        OptionalInt seconds = arguments.integer(Flag.DURATION);
        requireRange("--duration", seconds.orElse(1), 1, Integer.MAX_VALUE);
        if (arguments.has(Flag.RUN_INFINITELY)) {
            return new RunLength.Endless(Duration.ofSeconds(seconds.orElse(DEFAULT_INTERVAL_SECONDS)));
        }
        if (seconds.isEmpty()) {
            return new RunLength.Counted(count * peerQpsPerOwn());
        }
        return new RunLength.Timed(
                Duration.ofSeconds(seconds.getAsInt()),
                Duration.ofSeconds(arguments.integer(Flag.MARGIN).orElse(seconds.getAsInt() / 4)));
    }

    QueueSpec queues(Workload workload) {
        arguments.requireCompanion(Flag.EVENT_VECTOR, Flag.EVENTS);
        QueueRequest request = new QueueRequest();
        int qps = qps() / peerQpsPerOwn();
        request.qps = arguments.has(Flag.DUAL_PORT) ? 2 * qps : qps;
        request.txDepth = arguments.integer(Flag.TX_DEPTH);
        request.rxDepth = arguments.integer(Flag.RX_DEPTH);
        request.cqModeration = arguments.integer(Flag.CQ_MODERATION);
        request.postList = arguments.integer(Flag.POST_LIST).orElse(1);
        request.receivePostList = workload.usesReceives()
                ? arguments.integer(Flag.RECEIVE_POST_LIST).orElse(1)
                : 1;
        request.inlineBytes = arguments.integer(Flag.INLINE_SIZE);
        OptionalInt reads = arguments.integer(Flag.OUTSTANDING_READS);
        request.outstandingReads = reads.orElse(0) > 0 ? reads : OptionalInt.empty();
        request.sharedReceiveQueue = arguments.has(Flag.SHARED_RECEIVE_QUEUE);
        request.lockFree = arguments.has(Flag.LOCK_FREE);
        if (arguments.has(Flag.EVENTS)) {
            request.eventVector =
                    OptionalInt.of(arguments.integer(Flag.EVENT_VECTOR).orElse(0));
        }
        if (!pollsDynamically(workload)) {
            request.pollBatch = arguments.integer(Flag.POLL_BATCH).orElse(FIXED_POLL_BATCH);
        }
        return request.resolve(workload);
    }

    boolean pollsDynamically(Workload workload) {
        return !forbidsDynamicPolling(workload)
                && !arguments.has(Flag.POLL_BATCH)
                && !arguments.has(Flag.FIXED_POLLING);
    }

    static boolean forbidsDynamicPolling(Workload workload) {
        return workload.metric() == Metric.LATENCY
                || workload.length().messagesPerQp() < MIN_DYNAMIC_POLLING_ITERATIONS
                || (workload.bidirectional() && workload.operation().consumesReceive());
    }

    Recording recording(Workload workload) {
        boolean lists = arguments.has(Flag.SORTED_SAMPLES) || arguments.has(Flag.UNSORTED_SAMPLES);
        return new Recording(
                allowsPeak(workload) && !arguments.has(Flag.NO_PEAK),
                lists && workload.length() instanceof RunLength.Counted);
    }

    static boolean allowsPeak(Workload workload) {
        return workload.metric() == Metric.BANDWIDTH && workload.length().messagesPerQp() <= MAX_PEAK_ITERATIONS;
    }

    Pacing pacing() {
        for (Flag flag : List.of(Flag.RATE_UNITS, Flag.RATE_LIMIT_TYPE, Flag.BURST_SIZE)) {
            arguments.requireCompanion(flag, Flag.RATE_LIMIT);
        }
        Duration gap =
                Duration.ofNanos(1000L * arguments.integer(Flag.LATENCY_GAP).orElse(0));
        Optional<Numbers.Scaled> rate = arguments.read(
                Flag.RATE_LIMIT,
                "a number, optionally with G for Gb/s or M for MiB/s",
                text -> Numbers.scaled(text, "GM"));
        if (rate.isEmpty()) {
            return new Pacing(Optional.empty(), gap);
        }
        boolean packetPacing = arguments.text(Flag.RATE_LIMIT_TYPE).orElse("").equalsIgnoreCase("PP");
        require(tool.isRaw() || !packetPacing, "--rate_limit_type=PP is for raw Ethernet tests");
        int type = arguments
                .choice(Flag.RATE_LIMIT_TYPE, tool.isRaw() ? "PP" : "HW", "SW")
                .orElse(2);
        int unit = arguments
                .choice(Flag.RATE_UNITS, "g", "M", "p")
                .orElse(rate.get().suffix() == 'M' ? 1 : 0);
        require(
                rate.get().suffix() == ' ' || rate.get().suffix() == "GMP".charAt(unit),
                "--rate_limit and --rate_units name different units");
        // perftest releases a whole queue at a time, so that a short run arrives well above the limit.
        int burst = arguments.integer(Flag.BURST_SIZE).orElse(0);
        return new Pacing(
                Optional.of(new RateLimit(
                        rate.get().value(),
                        List.of(RateLimit.Unit.GIGABITS, RateLimit.Unit.MEBIBYTES, RateLimit.Unit.MESSAGES)
                                .get(unit),
                        List.of(
                                        RateLimit.Limiter.HARDWARE,
                                        RateLimit.Limiter.SOFTWARE,
                                        RateLimit.Limiter.HARDWARE_IF_POSSIBLE)
                                .get(type),
                        burst == 0 ? 1 : burst)),
                gap);
    }
}
