package rdmabench.campaign;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.TrialException;
import rdmabench.diagnosis.Expectations;
import rdmabench.diagnosis.FailureDiagnosis;
import rdmabench.diagnosis.Judge;
import rdmabench.model.Bandwidth;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;

/** What {@code check} or {@code soak} has measured between two ports. End {@code a} is on this host. */
public final class LinkRun {
    private final Campaign campaign;
    private final TestedLink tested;
    private final Expectations expectations;
    private final boolean sharesPort;
    private final String rulePrefix;
    private final Map<String, String> settings = new LinkedHashMap<>();
    private final List<Measurement> measurements = new ArrayList<>();
    private Optional<LinkResult.Endurance> endurance = Optional.empty();
    private Optional<Finding> failure = Optional.empty();
    private double provedGbps;
    private boolean broke;

    LinkRun(Campaign campaign, Pairing.Match match, Expectations expectations, boolean oneOfSeveral) {
        this.campaign = campaign;
        this.tested = match.link();
        this.expectations = expectations;
        this.sharesPort = match.sharesPort();
        DirectedPair pair = tested.pair();
        this.rulePrefix = oneOfSeveral
                ? pair.from().end().portName() + " to " + pair.to().end().portName() + ": "
                : "";
    }

    public Link link() {
        return tested.link();
    }

    /** The link in the direction of this flow. Two-way traffic starts at {@code a}. */
    public TestedLink tested(Flow flow) {
        return flow == Flow.B_TO_A ? tested.reversed() : tested;
    }

    public Judge judge(Flow flow) {
        Link link = tested(flow).link();
        return new Judge(link.a().info(), link.b().info(), expectations);
    }

    List<Port> ports() {
        return List.of(tested.pair().from(), tested.pair().to());
    }

    /** Whether one of its ports is also in another link, so that the two cannot be filled at once. */
    public boolean sharesPort() {
        return sharesPort;
    }

    /** Runs tests on this link, unless one has failed. A failure becomes a finding, and the other links go on. */
    public void attempt(Runnable tests) {
        try {
            if (!hasFailed()) {
                tests.run();
            }
        } catch (TrialException e) {
            fail(FailureDiagnosis.of(e.failure(), campaign.step()));
        }
    }

    /** Records a test that broke off. No further test runs on this link. */
    public void fail(Finding finding) {
        rule("transfers", List.of(finding), "");
        noteFailure(finding);
    }

    void noteFailure(Finding finding) {
        failure = Optional.of(finding);
    }

    public boolean hasFailed() {
        return failure.isPresent();
    }

    void noteFinished() {
        if (!hasFailed()) {
            rule("transfers", List.of(), "every test ran to its end");
        }
    }

    /** Takes the rate of large writes in each direction. If they meet {@code --expect-gbps}, a link that trained low passes. */
    public void noteWrites(List<Double> gbps) {
        provedGbps = gbps.stream().min(Double::compare).orElse(0.0);
    }

    double provedGbps() {
        return provedGbps;
    }

    public void add(Measurement measurement) {
        measurements.add(measurement);
    }

    public List<Measurement> measurements() {
        return List.copyOf(measurements);
    }

    public void setting(String name, String value) {
        settings.put(name, value);
    }

    public void endurance(LinkResult.Endurance figures) {
        endurance = Optional.of(figures);
    }

    /** Records whether the link met one rule. {@code detail} is for a pass. */
    public void rule(String name, List<Finding> found, String detail) {
        broke |= found.stream()
                .anyMatch(finding -> Fault.isAny(finding, Fault.CORRUPT_DATA, Fault.TRANSFER_FAILED, Fault.LINK_BROKE));
        campaign.rule(rulePrefix + name, found, detail);
    }

    public void skip(String name, String reason) {
        campaign.skip(rulePrefix + name, reason);
    }

    long payloadBytes(Flow flow) {
        return payloadBytes(measurements, flow);
    }

    /** What the measured windows carried one way over RDMA. */
    public static long payloadBytes(List<Measurement> measurements, Flow flow) {
        long bytes = 0;
        for (Measurement each : measurements) {
            if (each.transport() != Measurement.Protocol.TCP) {
                long moved = each.bandwidth().map(Bandwidth::messages).orElse(0L) * each.sizeBytes();
                bytes += each.flow() == flow ? moved : each.flow() == Flow.BOTH ? moved / 2 : 0;
            }
        }
        return bytes;
    }

    private Optional<PortLog> log(Port port) {
        return Optional.ofNullable(campaign.logs().get(port));
    }

    boolean stayedInOneCard() {
        return !measurements.isEmpty()
                && link().a().info().isOnCardOf(link().b().info())
                && log(tested.pair().from())
                        .filter(log -> log.keptOffTheCable(payloadBytes(Flow.A_TO_B)))
                        .isPresent();
    }

    /** Errors show at the receiving end, so each direction has its own bound. The worse one holds for the link. */
    private OptionalDouble bitErrorRate() {
        List<OptionalDouble> bounds = Stream.of(Flow.A_TO_B, Flow.B_TO_A)
                .map(flow -> log(tested(flow).pair().to())
                        .map(log -> log.bitErrorRate(payloadBytes(flow)))
                        .orElse(OptionalDouble.empty()))
                .toList();
        return broke || link().isOnePort() || bounds.stream().anyMatch(OptionalDouble::isEmpty)
                ? OptionalDouble.empty()
                : bounds.stream().mapToDouble(OptionalDouble::getAsDouble).max();
    }

    void save() {
        List<Finding> stalls = Stream.of(tested, tested.reversed())
                .flatMap(each -> each.stall().stream())
                .toList();
        if (!stalls.isEmpty()) {
            rule("traffic keeps moving", stalls, "");
        }
        Map<String, String> all = link().settings();
        all.putAll(settings);
        LinkResult result = new LinkResult(
                        PortRef.of(link().a().info()),
                        PortRef.of(link().b().info()),
                        all,
                        judge(Flow.A_TO_B).ceiling(),
                        bitErrorRate(),
                        endurance.map(soak -> new LinkResult.Endurance(
                                soak.worstIntervalGbps(),
                                soak.longestStallSeconds(),
                                soak.verifiedBytes(),
                                soak.reconnections(),
                                campaign.omittedEvents())),
                        measurements())
                .withRail(tested.pair().from().rail);
        campaign.document()
                .link(failure.map(finding -> result.withFailure(Flow.BOTH, finding.code()))
                        .orElse(result));
    }
}
