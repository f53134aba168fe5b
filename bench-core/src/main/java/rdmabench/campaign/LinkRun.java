package rdmabench.campaign;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import rdmabench.agent.client.Agent;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.TrialException;
import rdmabench.agent.protocol.TrafficClass;
import rdmabench.diagnosis.Expectations;
import rdmabench.diagnosis.HostFindings;
import rdmabench.model.Bandwidth;
import rdmabench.model.Check;
import rdmabench.model.CounterChange;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.HostResult;
import rdmabench.model.LinkRate;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortChoice;
import rdmabench.model.PortRef;
import rdmabench.model.RunDocument;
import rdmabench.model.RunEvent;
import rdmabench.model.Verdict;
import rdmabench.os.RunException;

/** What {@code check} and {@code soak} share: examine both hosts, probe, run the traffic, read the counters and judge. */
public final class LinkRun {
    private static final int MAX_EVENTS = 1000;

    private final Link link;
    private final Request request;
    private final Judge judge;
    private final RunDocument.Builder document;
    private final Consumer<String> progress;
    private final Map<String, String> settings;
    private final List<PortLog> ports = new ArrayList<>();
    private final List<Measurement> measurements = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();
    private Optional<LinkResult.Endurance> endurance = Optional.empty();
    private Finding.Severity lowTraining = Finding.Severity.FAIL;
    private String step = "the probe";
    private long events;

    /** What the user asked for. Only with {@code loopback} may the traffic cross no cable. */
    public record Request(
            PortChoice nearPorts,
            PortChoice farPorts,
            TrafficClass traffic,
            Expectations expectations,
            boolean loopback) {}

    /** The measurements of a command. */
    public interface Traffic {
        void run(LinkRun run);

        /** Why the link passed, in one line. */
        String summary(LinkRun run);
    }

    private LinkRun(Link link, Request request, RunDocument.Builder document, Consumer<String> progress) {
        this.link = link;
        this.request = request;
        this.judge = new Judge(link, request.expectations());
        this.document = document;
        this.progress = progress;
        this.settings = link.settings();
    }

    /** Returns a document however the run ends. An interrupt of this thread ends it early. */
    public static RunDocument execute(
            Supplier<Agent> near,
            Supplier<Agent> far,
            Request request,
            Traffic traffic,
            RunDocument.Builder document,
            Consumer<String> progress) {
        progress.accept("Examining both hosts");
        try (Agent a = near.get();
                Agent b = far.get()) {
            for (Agent agent : List.of(a, b)) {
                document.host(new HostResult(agent.host(), Optional.of(agent.inventory()), List.of()));
            }
            for (Agent agent : List.of(a, b)) {
                if (agent.inventory().adapters().isEmpty()) {
                    document.findings(HostFindings.of(agent.host(), agent.inventory()));
                    return document.build(Verdict.ERROR, agent.host() + " has no usable RDMA device", false);
                }
            }
            Link link = Link.between(a, request.nearPorts(), b, request.farPorts(), request.traffic());
            return new LinkRun(link, request, document, progress).complete(traffic);
        } catch (RunException e) {
            boolean interrupted = Thread.interrupted();
            return document.build(
                    Verdict.ERROR, interrupted ? "interrupted" : String.valueOf(e.getMessage()), interrupted);
        }
    }

    private RunDocument complete(Traffic traffic) {
        Optional<String> problem = attempt(() -> measure(traffic));
        boolean interrupted = Thread.interrupted();
        for (PortLog port : ports) {
            Optional<String> unread = attempt(() -> port.update().forEach(this::event));
            interrupted |= Thread.interrupted();
            problem = problem.or(() -> unread);
        }
        rule("hosts and ports", setUpFindings(), "nothing wrong was found");
        judgeCounters();
        if (interrupted) {
            problem = Optional.of("interrupted during " + step);
        } else if (problem.isEmpty() && stayedInOneCard()) {
            problem = Optional.of(provesNothing("port_xmit_data shows that the card looped the traffic back"));
        }
        save();
        Optional<Finding> failure = findings.stream().filter(Finding::fails).findFirst();
        String reason = failure.isPresent()
                ? placed(failure.get()) + problem.map(text -> "; then " + text).orElse("")
                : problem.orElseGet(() -> traffic.summary(this));
        return document.build(
                failure.isPresent() ? Verdict.FAIL : problem.isPresent() ? Verdict.ERROR : Verdict.PASS,
                trainedRate() + reason,
                interrupted);
    }

    private static String placed(Finding finding) {
        return finding.summary() + (finding.summary().contains(finding.place()) ? "" : " (" + finding.place() + ")");
    }

    /** Returns why the work could not be done. */
    private static Optional<String> attempt(Runnable work) {
        try {
            work.run();
            return Optional.empty();
        } catch (RunException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    private void measure(Traffic traffic) {
        if (setUpFindings().stream().anyMatch(finding -> finding.fails() && !Fault.isTrainedLow(finding))) {
            return;
        }
        if (link.isOnePort() && !request.loopback()) {
            throw new RunException(provesNothing("both ends are the port " + link.a()));
        }
        if (link.a().info().mayShareCableWith(link.b().info()) && !request.loopback()) {
            throw new RunException(provesNothing("both ends are functions of one card"));
        }
        link.ends().forEach(end -> ports.add(new PortLog(end)));
        begin("the probe");
        Optional<Finding> failure = Probes.run(link);
        rule("probes", failure.stream().toList(), "verified payloads of " + Probes.sizes(link) + " bytes, each way");
        if (failure.isEmpty()) {
            try {
                traffic.run(this);
                rule("transfers", List.of(), "every test ran to its end");
            } catch (TrialException e) {
                rule("transfers", List.of(FailureDiagnosis.of(e, step)), "");
            }
        }
    }

    private static String provesNothing(String evidence) {
        return "traffic that never crosses a cable proves nothing, and " + evidence
                + "; test against another host, or give --loopback";
    }

    private boolean stayedInOneCard() {
        return !request.loopback()
                && ports.size() > 1
                && !measurements.isEmpty()
                && link.a().info().isOnCardOf(link.b().info())
                && ports.getFirst().keptOffTheCable(payloadBytes(Flow.A_TO_B));
    }

    private List<Finding> setUpFindings() {
        return FailureDiagnosis.ofSetUp(link).stream()
                .map(finding -> Fault.isTrainedLow(finding) ? finding.withSeverity(lowTraining) : finding)
                .toList();
    }

    private void judgeCounters() {
        long bytes = payloadBytes(Flow.A_TO_B) + payloadBytes(Flow.B_TO_A);
        List<Finding> found = ports.stream()
                .flatMap(port -> port.findings(bytes).stream())
                .distinct()
                .toList();
        if (ports.isEmpty() || (!found.isEmpty() && found.stream().allMatch(Fault.EVIDENCE_UNKNOWN::is))) {
            findings.addAll(found);
            skip("counters and port events", "unknown");
        } else {
            rule("counters and port events", found, "no error, loss or flap");
        }
    }

    private long payloadBytes(Flow flow) {
        return payloadBytes(measurements, flow);
    }

    /** What the measured windows carried one way. */
    public static long payloadBytes(List<Measurement> measurements, Flow flow) {
        long bytes = 0;
        for (Measurement each : measurements) {
            long moved = each.bandwidth().map(Bandwidth::messages).orElse(0L) * each.sizeBytes();
            bytes += each.flow() == flow ? moved : each.flow() == Flow.BOTH ? moved / 2 : 0;
        }
        return bytes;
    }

    /** Errors show at the receiving end, so each direction has its own bound. The worse one holds for the link. */
    private OptionalDouble bitErrorRate() {
        if (ports.size() < 2
                || link.isOnePort()
                || findings.stream()
                        .anyMatch(finding ->
                                Fault.isAny(finding, Fault.CORRUPT_DATA, Fault.TRANSFER_FAILED, Fault.LINK_BROKE))) {
            return OptionalDouble.empty();
        }
        OptionalDouble atA = ports.getFirst().bitErrorRate(payloadBytes(Flow.B_TO_A));
        OptionalDouble atB = ports.getLast().bitErrorRate(payloadBytes(Flow.A_TO_B));
        return atA.isPresent() && atB.isPresent()
                ? OptionalDouble.of(Math.max(atA.getAsDouble(), atB.getAsDouble()))
                : OptionalDouble.empty();
    }

    private void save() {
        for (Link.End end : link.ends()) {
            List<CounterChange> changes = IntStream.range(0, ports.size())
                    .filter(side -> link.ends()
                            .get(side)
                            .info()
                            .host()
                            .equals(end.info().host()))
                    .mapToObj(side -> ports.get(side).changes())
                    .flatMap(List::stream)
                    .distinct()
                    .toList();
            document.host(
                    new HostResult(end.info().host(), Optional.of(end.info().inventory()), changes));
        }
        document.findings(findings);
        Optional<LinkResult.Endurance> bounded = endurance.map(all -> new LinkResult.Endurance(
                all.worstIntervalGbps(),
                all.longestStallSeconds(),
                all.verifiedBytes(),
                all.reconnections(),
                Math.max(0, events - MAX_EVENTS)));
        document.link(new LinkResult(
                PortRef.of(link.a().info()),
                PortRef.of(link.b().info()),
                settings,
                judge.ceiling(),
                bitErrorRate(),
                bounded,
                measurements()));
    }

    private String trainedRate() {
        if (!link.ends().stream().allMatch(end -> end.info().port().isActive())) {
            return "";
        }
        String rates = link.ends().stream()
                .map(end -> end.info().port().rate().map(LinkRate::toString).orElse("an unknown rate"))
                .distinct()
                .collect(Collectors.joining(" and "));
        return (request.loopback() ? "loopback, " : "") + (link.isSoftware() ? "software device on a " : "")
                + "link trained at " + rates + "; ";
    }

    public Link link() {
        return link;
    }

    public Judge judge() {
        return judge;
    }

    /** Names the test that runs from now on, such as {@code the write test}. */
    public void begin(String test) {
        step = test;
        progress.accept("Running " + test);
    }

    /** For a command that prints lines of its own. */
    public void hideProgress() {
        progress.accept("");
    }

    /** A link that trained low fails, unless the traffic says otherwise. */
    public void rateLowTrainingAs(Finding.Severity severity) {
        lowTraining = severity;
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

    /** Records how the link fared by one rule. {@code detail} is for a pass. */
    public void rule(String name, List<Finding> found, String detail) {
        findings.addAll(found);
        document.check(Check.of(name, found, detail));
    }

    /** Says that a poor figure may be the fault of these ends' processors. */
    public void noteStarved(List<Link.End> ends) {
        ends.stream()
                .map(end -> FailureDiagnosis.ofStarved(end.info()))
                .filter(finding -> !findings.contains(finding))
                .forEachOrdered(findings::add);
    }

    public void skip(String name, String reason) {
        document.check(new Check(name, Check.Status.SKIPPED, reason));
    }

    public void event(RunEvent event) {
        if (++events <= MAX_EVENTS) {
            document.event(event);
        }
    }

    /** Records and returns what has happened at both ports since the last reading. */
    public List<RunEvent> readPorts() {
        List<RunEvent> news =
                ports.stream().flatMap(port -> port.update().stream()).toList();
        news.forEach(this::event);
        return news;
    }
}
