package rdmabench.check;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.Trial;
import rdmabench.agent.client.TrialException;
import rdmabench.agent.protocol.AgentException;
import rdmabench.agent.protocol.Limits;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.campaign.Bandwidths;
import rdmabench.campaign.LinkRun;
import rdmabench.campaign.Plans;
import rdmabench.diagnosis.Figures;
import rdmabench.model.Bandwidth;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.Latency;
import rdmabench.model.Measurement;
import rdmabench.result.Throughput;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.Operation;

/** The measurements of {@code check}. */
public final class CheckTraffic implements LinkRun.Traffic {
    private static final Duration WRITE_WINDOW = Duration.ofMillis(200);
    private static final Duration OTHER_WINDOW = Duration.ofMillis(60);
    private static final Duration LATENCY_WINDOW = Duration.ofMillis(50);
    private static final int SOFTWARE_FACTOR = 4;
    private static final int LATENCY_ATTEMPTS = 3;
    private static final int FEWEST_SAMPLES = 200;
    private static final Duration TCP_WINDOW = Duration.ofMillis(700);
    private static final int TCP_STREAMS = 8;
    private static final double TCP_WARNING_SHARE = 0.5;
    private static final List<Flow> ONE_WAY = List.of(Flow.A_TO_B, Flow.B_TO_A);

    private final Optional<Duration> duration;
    private final boolean tcp;
    private final Optional<MemorySpec.Location> gpu;

    /** {@code duration} is the time for large writes, half of it each way. */
    public CheckTraffic(Optional<Duration> duration, boolean tcp, Optional<MemorySpec.Location> gpu) {
        duration.ifPresent(length -> Limits.requireWithin("--duration", length, Limits.ENDLESS_RUN));
        this.duration = duration;
        this.tcp = tcp;
        this.gpu = gpu;
    }

    @Override
    public void run(LinkRun run) {
        Map<Flow, Double> writes = new EnumMap<>(Flow.class);
        ONE_WAY.forEach(flow -> writes.put(flow, writes(run, flow)));
        if (run.judge().meetsNamedRate(List.copyOf(writes.values()))) {
            run.rateLowTrainingAs(Finding.Severity.INFO);
        }
        writes.forEach((flow, gbps) -> other(run, "reads", Plans.large(run.link(), Operation.READ), flow, gbps));
        writes.forEach((flow, gbps) -> other(run, "sends", Plans.large(run.link(), Operation.SEND), flow, gbps));
        double sum = writes.values().stream().mapToDouble(gbps -> gbps).sum();
        other(run, "two-way writes", Plans.large(run.link(), Operation.WRITE).bothWays(), Flow.BOTH, sum);
        boolean atomics =
                run.link().ends().stream().allMatch(end -> end.info().adapter().supportsAtomics());
        for (Operation operation :
                atomics ? List.of(Operation.WRITE, Operation.FETCH_AND_ADD) : List.of(Operation.WRITE)) {
            run.begin("the message rate test");
            TestPlan plan = Plans.small(run.link(), operation);
            run.add(plan.measurement(
                    Flow.A_TO_B,
                    Bandwidths.best(run.link(), plan, OTHER_WINDOW, 0).bandwidth()));
        }
        List.of(Operation.WRITE, Operation.SEND, Operation.READ).forEach(operation -> latency(run, operation));
        if (atomics) {
            latency(run, Operation.FETCH_AND_ADD);
        } else {
            run.skip("atomics", "an adapter does not support them");
        }
        gpu.ifPresent(memory -> GpuTraffic.run(run, memory, writes));
        if (tcp) {
            tcp(run, writes.getOrDefault(Flow.A_TO_B, 0.0));
        }
    }

    private double writes(LinkRun run, Flow flow) {
        Link way = way(run, flow);
        run.begin("the write test");
        Bandwidths.Result result = Bandwidths.writes(
                way, MemorySpec.DEFAULT.location(), WRITE_WINDOW, run.judge().passMarkGbps());
        if (duration.isPresent()) {
            result = Bandwidths.sustained(way, result.plan(), duration.get().dividedBy(2));
        }
        record(
                run,
                "writes",
                flow,
                result,
                run.judge().judgesRate(),
                run.judge().writes(way, result.gbps()));
        if (result.gbps() < run.judge().passMarkGbps()) {
            run.noteStarved(result.starved());
        }
        return result.gbps();
    }

    private static void other(LinkRun run, String traffic, TestPlan plan, Flow flow, double writesGbps) {
        Link way = way(run, flow);
        run.begin("the test of " + traffic);
        double mark = run.judge().warningMarkGbps(writesGbps, flow == Flow.BOTH ? 2 : 1);
        Bandwidths.Result result =
                Bandwidths.best(plan.operation().fetches() ? way.reversed() : way, plan, OTHER_WINDOW, mark);
        if (result.gbps() < mark) {
            run.noteStarved(result.starved());
        }
        record(run, traffic, flow, result, mark > 0, run.judge().otherTraffic(way, traffic, result.gbps(), mark));
    }

    private static void record(
            LinkRun run, String traffic, Flow flow, Bandwidths.Result result, boolean judged, List<Finding> findings) {
        record(run, traffic, result.plan().measurement(flow, result.bandwidth()), judged, findings);
    }

    static void record(LinkRun run, String traffic, Measurement measurement, boolean judged, List<Finding> findings) {
        Flow flow = measurement.flow();
        String rate = Figures.gbps(measurement.bandwidth().orElseThrow().gbps());
        run.add(run.judge()
                .ceiling()
                .map(limit -> measurement.withCeiling(limit.gbps() * (flow == Flow.BOTH ? 2 : 1)))
                .orElse(measurement));
        String rule = traffic + (flow == Flow.BOTH ? "" : flow == Flow.A_TO_B ? " to the server" : " from the server");
        if (judged) {
            run.rule(rule, findings, rate);
        } else {
            run.skip(rule, rate + ", not judged");
        }
    }

    static Link way(LinkRun run, Flow flow) {
        return flow == Flow.B_TO_A ? run.link().reversed() : run.link();
    }

    private static void latency(LinkRun run, Operation operation) {
        String name = operation.isAtomic() ? "atomic" : operation.name().toLowerCase(Locale.ROOT);
        run.begin("the " + name + " latency test");
        Measurement measured = latency(run, operation, 1);
        run.add(measured);
        Latency latency = measured.latency().orElseThrow();
        if (latency.oneWay() && run.judge().judgesLatency()) {
            run.rule(
                    name + " latency",
                    run.judge().latency(run.link(), name, latency),
                    Figures.of(latency.typicalUs()) + " us");
        }
    }

    /** On a busy host one end can wait for a processor through most of a short window, so a longer one follows. */
    private static Measurement latency(LinkRun run, Operation operation, int attempt) {
        TestPlan plan = Plans.latency(
                operation,
                LATENCY_WINDOW.multipliedBy(
                        (long) attempt * attempt * (run.link().isSoftware() ? SOFTWARE_FACTOR : 1)));
        boolean last = attempt == LATENCY_ATTEMPTS;
        try (Trial trial = Trial.open(run.link(), plan)) {
            Latency latency = trial.run(plan.sizeBytes(), plan.length())
                    .getFirst()
                    .latency()
                    .orElseThrow();
            boolean spoilt = latency.samples() < FEWEST_SAMPLES
                    && !trial.starved().isEmpty()
                    && !run.link().isSoftware();
            if (spoilt && last) {
                run.noteStarved(trial.starved());
            }
            if (!spoilt || last) {
                return plan.measurement(Flow.A_TO_B, latency);
            }
        } catch (TrialException e) {
            if (last || e.kind() != AgentException.Kind.OTHER || e.stage() != TrialException.Stage.TRANSFER) {
                throw e;
            }
        }
        return latency(run, operation, attempt + 1);
    }

    /** TCP is not the link under test, so it can only warn. */
    private static void tcp(LinkRun run, double writesGbps) {
        Link link = run.link();
        run.begin("the TCP test");
        String interfaces =
                link.ends().stream().map(CheckTraffic::describeInterface).collect(Collectors.joining("; "));
        run.setting("IP interfaces", interfaces);
        if (link.a().ipAddress().isEmpty()) {
            run.rule(
                    "TCP",
                    List.of(Fault.TCP_NOT_MEASURED.on(
                            link.a().info(),
                            "TCP was not measured: the two ports have no pair of IP addresses",
                            interfaces,
                            "give both an address with ip address add; InfiniBand needs modprobe ib_ipoib first")),
                    "");
            return;
        }
        try {
            double best = Math.max(tcp(run, 1), tcp(run, TCP_STREAMS));
            List<Finding> findings = link.isSoftware() || best >= TCP_WARNING_SHARE * writesGbps
                    ? List.of()
                    : List.of(
                            Fault.SLOW_TCP.on(
                                    link.a().info(),
                                    "TCP reaches " + Figures.gbps(best) + " where RDMA writes reach "
                                            + Figures.gbps(writesGbps) + ", so the limit is IP and not the link",
                                    interfaces,
                                    "raise the MTU (ip link set DEV mtu), on older InfiniBand adapters after echo connected > /sys/class/net/DEV/mode; or use more streams, or an RDMA protocol"));
            run.rule("TCP", findings, Figures.gbps(best));
        } catch (TrialException e) {
            run.rule(
                    "TCP",
                    List.of(Fault.TCP_NOT_MEASURED.on(
                            e.end().info(),
                            "TCP does not get through on " + link,
                            String.valueOf(e.getMessage()),
                            "allow TCP between the two addresses, on any port (nft list ruleset)")),
                    "");
        }
    }

    private static double tcp(LinkRun run, int streams) {
        Throughput sent = Trial.measureTcp(run.link(), streams, TCP_WINDOW);
        Bandwidth bandwidth = Bandwidth.of(sent);
        run.add(Measurement.ofTcp(streams, sent.sizeBytes(), Flow.A_TO_B, bandwidth));
        return bandwidth.gbps();
    }

    private static String describeInterface(Link.End end) {
        return end.info().port().interfaces().stream()
                .filter(net -> end.ipAddress().isEmpty()
                        || net.addresses().stream()
                                .anyMatch(address ->
                                        address.startsWith(end.ipAddress().get() + "/")))
                .findFirst()
                .map(net -> net.name() + " on " + end.info().host()
                        + net.ipoibMode()
                                .map(mode -> ", IPoIB " + mode + " mode")
                                .orElse("")
                        + ", MTU "
                        + (net.mtuBytes().isPresent()
                                ? String.valueOf(net.mtuBytes().getAsInt())
                                : "unknown"))
                .orElse("none on " + end);
    }

    @Override
    public String summary(LinkRun run) {
        double gbps = run.measurements().stream()
                .limit(ONE_WAY.size())
                .mapToDouble(write -> write.bandwidth().orElseThrow().gbps())
                .min()
                .orElseThrow();
        return "writes reach " + Figures.gbps(gbps) + " each way"
                + run.judge()
                        .ceiling()
                        .map(limit -> ", " + Figures.percent(gbps, limit.gbps()) + " of expected")
                        .orElse(run.judge().judgesRate() ? "" : ", not judged");
    }
}
