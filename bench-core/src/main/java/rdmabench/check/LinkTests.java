package rdmabench.check;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.campaign.Bandwidths;
import rdmabench.campaign.Campaign;
import rdmabench.campaign.Latencies;
import rdmabench.campaign.LinkRun;
import rdmabench.campaign.Plans;
import rdmabench.campaign.Rate;
import rdmabench.diagnosis.FailureDiagnosis;
import rdmabench.diagnosis.Figures;
import rdmabench.diagnosis.Judge;
import rdmabench.diagnosis.TrafficFindings;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.LinkEnd;
import rdmabench.model.Measurement;
import rdmabench.model.QueueLimits;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.Operation;

/** The tests of one link, while the others are idle. */
final class LinkTests {
    static final List<Flow> ONE_WAY = List.of(Flow.A_TO_B, Flow.B_TO_A);

    private static final Duration WRITE_WINDOW = Duration.ofMillis(100);
    private static final Duration OTHER_WINDOW = Duration.ofMillis(30);
    private static final Duration LATENCY_WINDOW = Duration.ofMillis(30);

    /** Reads that come within this factor of their limit are taken to be held by it. */
    private static final double NEAR_READ_LIMIT = 1.25;

    /** No path inside a data centre takes this long one way. It is 10 km of fibre. */
    private static final double LONG_LINK_US = 50;

    final LinkRun run;

    /** The directions in which large writes were measured. */
    final Map<Flow, Double> writesGbps = new EnumMap<>(Flow.class);

    private final Campaign campaign;
    private final double timeShare;
    private final String place;
    private Optional<Double> oneWayUs = Optional.empty();

    /** {@code timeShare} shortens every test. */
    LinkTests(Campaign campaign, LinkRun run, double timeShare, boolean oneOfSeveral) {
        this.campaign = campaign;
        this.run = run;
        this.timeShare = timeShare;
        this.place = oneOfSeveral ? " on " + run.link().a().info().portName() : "";
    }

    void begin(String test) {
        campaign.begin(test + place);
    }

    private Duration shortened(Duration window) {
        return Duration.ofNanos((long) (window.toNanos() * timeShare));
    }

    Duration writeWindow() {
        return shortened(WRITE_WINDOW);
    }

    /** The one-way latency, which is half of the shortest read, if the link is longer than a data centre. */
    Optional<Double> longLinkUs() {
        return oneWayUs.filter(us -> us > LONG_LINK_US && !run.link().isSoftware());
    }

    boolean writesPassed() {
        return !run.hasFailed()
                && ONE_WAY.stream()
                        .allMatch(flow -> writesGbps.getOrDefault(flow, -1.0)
                                >= run.judge(flow).passMarkGbps());
    }

    /**
     * Runs the tests.
     *
     * @param sustained how long to run large writes each way, if not briefly
     * @param firstOfBoard whether to take the figures that describe an adapter and judge nothing, such as its message rate
     */
    void measure(Optional<Duration> sustained, boolean firstOfBoard) {
        // The round trip sizes the queues and the runs of the other tests.
        Latencies.Result read = latency(Operation.READ);
        if (read instanceof Latencies.Measured measured) {
            oneWayUs = Optional.of(measured.latency().percentileUs(0).orElseThrow() / 2);
        }
        ONE_WAY.forEach(flow -> writes(flow, sustained));
        run.noteWrites(writesGbps.size() == ONE_WAY.size() ? List.copyOf(writesGbps.values()) : List.of());
        ONE_WAY.forEach(flow -> oneWayTraffic("reads", Operation.READ, flow));
        ONE_WAY.forEach(flow -> oneWayTraffic("sends", Operation.SEND, flow));
        twoWayWrites();
        boolean atomics =
                run.link().ends().stream().allMatch(end -> end.info().adapter().supportsAtomics());
        // On a long link a message rate would show the round trip, and not the adapter.
        if (firstOfBoard && longLinkUs().isEmpty()) {
            messageRate(Operation.WRITE);
            if (atomics) {
                messageRate(Operation.FETCH_AND_ADD);
            }
        }
        record(Operation.WRITE, latency(Operation.WRITE));
        if (firstOfBoard || run.judge(Flow.A_TO_B).judgesLatency()) {
            record(Operation.SEND, latency(Operation.SEND));
        }
        record(Operation.READ, read);
        if (!atomics) {
            run.skip("atomics", "an adapter does not support them");
        } else if (firstOfBoard) {
            record(Operation.FETCH_AND_ADD, latency(Operation.FETCH_AND_ADD));
        }
    }

    private void writes(Flow flow, Optional<Duration> sustained) {
        begin("the write test");
        Judge judge = run.judge(flow);
        Rate brief =
                Bandwidths.writes(run.tested(flow), MemorySpec.DEFAULT.location(), writeWindow(), judge.passMarkGbps());
        Rate rate = sustained
                .map(length -> Bandwidths.sustained(run.tested(flow), brief.plan(), length))
                .orElse(brief);
        if (rate.isSpoiled(judge.passMarkGbps())) {
            notMeasured(ruleName("writes", flow), rate.busiestEnd(), true);
        } else {
            writesGbps.put(flow, rate.gbps());
            record("writes", rate.measurement(flow), judge, judge.judgesRate(), judge.writes(rate.gbps()));
        }
    }

    private void oneWayTraffic(String traffic, Operation operation, Flow flow) {
        begin("the test of " + traffic);
        Judge judge = run.judge(flow);
        TestPlan plan = Plans.large(run.link(), operation, Plans.Shape.ONE_WAY);
        double writes = writesGbps.getOrDefault(flow, 0.0);
        double limit = operation == Operation.READ ? readLimitGbps(plan) : Double.POSITIVE_INFINITY;
        double mark = judge.warningMarkGbps(Math.min(writes, limit), 1);
        Rate rate = Bandwidths.best(run.tested(flow), plan, shortened(OTHER_WINDOW), mark);
        if (rate.isSpoiled(mark) || (mark > 0 && rate.isLoweredByWaits(Math.min(writes, limit)))) {
            notMeasured(ruleName(traffic, flow), rate.busiestEnd(), false);
            return;
        }
        Measurement measurement = rate.measurement(flow);
        List<Finding> findings = new ArrayList<>(judge.oneWayTraffic(traffic, rate.gbps(), mark));
        if (findings.isEmpty()
                && limit < writes
                && rate.gbps() < Math.min(NEAR_READ_LIMIT * limit, judge.warningMarkGbps(writes, 1))) {
            measurement = measurement.withLimit(Measurement.Limit.OUTSTANDING_READS);
            findings.add(TrafficFindings.readsLimited(
                    run.tested(flow).link().b().info(),
                    run.link().roundTrip(),
                    plan.queues().qps(),
                    limit));
        }
        record(traffic, measurement, judge, mark > 0, findings);
    }

    private double readLimitGbps(TestPlan plan) {
        long reads = run.link().ends().stream()
                .flatMap(end -> end.info().adapter().queueLimits().stream())
                .mapToLong(QueueLimits::outstandingReads)
                .min()
                .orElse(plan.queues().depth());
        return run.link().isSoftware()
                ? Double.POSITIVE_INFINITY
                : Judge.readLimitGbps(
                        reads * plan.queues().qps() * plan.sizeBytes(),
                        run.link().roundTrip());
    }

    private void twoWayWrites() {
        String traffic = "two-way writes";
        begin("the test of " + traffic);
        Judge judge = run.judge(Flow.BOTH);
        double sum = writesGbps.values().stream().mapToDouble(gbps -> gbps).sum();
        double mark = judge.warningMarkGbps(sum, 2);
        Rate rate = Bandwidths.best(
                run.tested(Flow.BOTH),
                Plans.large(run.link(), Operation.WRITE, Plans.Shape.TWO_WAY),
                shortened(OTHER_WINDOW),
                mark);
        if (rate.isSpoiled(mark) || (mark > 0 && rate.isLoweredByWaits(sum))) {
            notMeasured(traffic, rate.busiestEnd(), false);
        } else {
            record(
                    traffic,
                    rate.measurement(Flow.BOTH),
                    judge,
                    mark > 0,
                    judge.otherTraffic(traffic, rate.gbps(), mark));
        }
    }

    private void messageRate(Operation operation) {
        begin("the message rate test");
        run.add(Bandwidths.best(run.tested(Flow.A_TO_B), Plans.small(run.link(), operation), shortened(OTHER_WINDOW), 0)
                .measurement(Flow.A_TO_B));
    }

    /** Saves a figure of large messages, and the result of its rule. */
    void record(String traffic, Measurement measurement, Judge judge, boolean judged, List<Finding> findings) {
        Flow flow = measurement.flow();
        String rate = Figures.gbps(measurement.bandwidth().orElseThrow().gbps());
        run.add(judge.ceiling()
                .map(limit -> measurement.withCeiling(limit.gbps() * (flow == Flow.BOTH ? 2 : 1)))
                .orElse(measurement));
        if (judged) {
            run.rule(ruleName(traffic, flow), findings, rate);
        } else {
            run.skip(ruleName(traffic, flow), rate + ", not judged");
        }
    }

    static String ruleName(String traffic, Flow flow) {
        return traffic
                + switch (flow) {
                    case A_TO_B -> " to the server";
                    case B_TO_A -> " from the server";
                    case BOTH -> "";
                };
    }

    /** A figure that a busy CPU spoiled is not saved. If the verdict needs it, the run cannot pass. */
    void notMeasured(String rule, LinkEnd busy, boolean needed) {
        Finding finding = FailureDiagnosis.ofSpoiledFigure(busy, rule);
        run.skip(rule, "not measured: the CPU of " + busy.host() + " was busy");
        campaign.add(List.of(finding));
        if (needed) {
            campaign.problem(finding.place() + ": " + finding.summary());
        }
    }

    private static String nameOf(Operation operation) {
        return operation.isAtomic() ? "atomic" : operation.name().toLowerCase(Locale.ROOT);
    }

    private Latencies.Result latency(Operation operation) {
        begin("the " + nameOf(operation) + " latency test");
        return Latencies.measure(run.tested(Flow.A_TO_B), operation, shortened(LATENCY_WINDOW));
    }

    private void record(Operation operation, Latencies.Result result) {
        String rule = nameOf(operation) + " latency";
        Judge judge = run.judge(Flow.A_TO_B);
        boolean judged = judge.judgesLatency() && !operation.fetches();
        switch (result) {
            case Latencies.Spoiled(LinkEnd busy) -> notMeasured(rule, busy, judged);
            case Latencies.Measured measured -> {
                run.add(measured.measurement());
                if (judged) {
                    run.rule(
                            rule,
                            judge.latency(nameOf(operation), measured.latency()),
                            Figures.of(measured.latency().typicalUs()) + " us");
                }
            }
        }
    }
}
