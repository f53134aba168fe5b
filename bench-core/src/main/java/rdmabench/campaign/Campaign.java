package rdmabench.campaign;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.diagnosis.CounterFindings;
import rdmabench.diagnosis.Verdicts;
import rdmabench.model.Check;
import rdmabench.model.CounterChange;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.HostResult;
import rdmabench.model.LinkEnd;
import rdmabench.model.LinkRate;
import rdmabench.model.RunDocument;
import rdmabench.model.RunEvent;
import rdmabench.model.Verdict;
import rdmabench.os.RunException;

/**
 * The coordinator of {@code check}, {@code soak} and {@code fabric}. It reaches the hosts, runs a {@link Plan}, reads the ports'
 * counters, and gives the verdict. It returns a document however the run ends. An interrupt of its thread ends the run early.
 */
public final class Campaign {
    /** The most events that the document keeps. */
    private static final int MAX_EVENTS = 1000;

    private final Testbed testbed;
    private final RunDocument.Builder document;
    private final Consumer<Progress> progress;
    private final List<Testbed.Site> sites;
    private final List<Finding> findings = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();
    private final Set<Port> tested = new LinkedHashSet<>();
    private Map<Port, PortLog> logs = Map.of();
    private boolean countersAreFinal;
    private Optional<String> step = Optional.empty();
    private boolean interrupted;
    private long events;

    /** What one command measures. */
    public interface Plan {
        /** Chooses ports, pairs them and measures. A {@link RunException} ends it early. */
        void measure(Campaign campaign);

        /** Adds the figures and the findings, however the measuring ended. The counters have been read. */
        void record(Campaign campaign);

        /** Why the run passed, in one line. */
        String summary();

        /** What the headline should say whatever the verdict. */
        default Optional<String> remark() {
            return Optional.empty();
        }

        /** The findings as the document should list them. */
        default List<Finding> listed(List<Finding> findings) {
            return findings;
        }
    }

    private Campaign(Testbed testbed, RunDocument.Builder document, Consumer<Progress> progress) {
        this.testbed = testbed;
        this.document = document;
        this.progress = progress;
        this.sites = testbed.reach();
    }

    public static RunDocument execute(
            Testbed testbed, Plan plan, RunDocument.Builder document, Consumer<Progress> progress) {
        try {
            return new Campaign(testbed, document, progress).run(plan);
        } catch (RunException e) {
            return document.build(Verdict.ERROR, String.valueOf(e.getMessage()), Thread.interrupted());
        }
    }

    private RunDocument run(Plan plan) {
        attempt(() -> plan.measure(this));
        attempt(this::finishCounters);
        plan.record(this);
        add(testbed.warnings());
        recordHosts();
        PortCounts counts = new PortCounts(sites, tested);
        document.coverage(counts.total());
        List<Finding> all = findings();
        document.findings(plan.listed(all));
        Verdicts.Decision decision = Verdicts.decide(all, problems);
        return document.build(
                decision.verdict(),
                decision.reason().orElseGet(plan::summary)
                        + plan.remark().map(text -> "; " + text).orElse("")
                        + counts.forHeadline(),
                interrupted);
    }

    private void recordHosts() {
        Map<Integer, List<CounterChange>> changes = new HashMap<>();
        logs.forEach((port, log) ->
                changes.computeIfAbsent(port.host, _ -> new ArrayList<>()).addAll(log.changes()));
        for (int host = 0; host < sites.size(); host++) {
            document.host(new HostResult(
                    sites.get(host).host(), sites.get(host).inventory(), changes.getOrDefault(host, List.of())));
        }
    }

    /** Returns whether the work ran to its end. If it did not, the run cannot pass. */
    public boolean attempt(Runnable work) {
        try {
            work.run();
            return true;
        } catch (RunException e) {
            boolean now = Thread.interrupted();
            interrupted |= now;
            problem(
                    now
                            ? "interrupted"
                                    + step.map(name -> " during " + name).orElse("")
                            : String.valueOf(e.getMessage()));
            return false;
        }
    }

    /** In the user's order. */
    public List<Testbed.Site> sites() {
        return sites;
    }

    public RunDocument.Builder document() {
        return document;
    }

    /** Names the test that runs from now on, such as {@code the write test}. */
    public void begin(String test) {
        step = Optional.of(test);
        progress.accept(new Progress(Progress.Stage.TEST, "Running " + test));
    }

    /** The name last given to {@link #begin}. */
    public String step() {
        return step.orElse("the test");
    }

    public void showProgress(Progress line) {
        progress.accept(line);
    }

    /** Counts these ports as tested. Their counters are judged, and go into the document. */
    public void noteTested(Collection<Port> ports) {
        tested.addAll(ports);
    }

    public void add(Collection<Finding> more) {
        findings.addAll(more);
    }

    /** Those added so far. */
    public List<Finding> findings() {
        return findings.stream().distinct().toList();
    }

    /** Records whether the run met one rule. {@code detail} is for a pass. */
    public void rule(String name, List<Finding> found, String detail) {
        add(found);
        document.check(Check.of(name, found, detail));
    }

    /** For findings that may explain the others, and so are listed first. */
    public void addFirst(List<Finding> found) {
        findings.addAll(0, found);
    }

    /** Records a rule that was not applied. */
    public void skip(String name, String reason) {
        document.check(new Check(name, Check.Status.SKIPPED, reason));
    }

    /** Records why the run is inconclusive. It can then no longer pass. */
    public void problem(String text) {
        problems.add(text);
    }

    public List<String> problems() {
        return problems;
    }

    public boolean wasInterrupted() {
        return interrupted;
    }

    public void event(RunEvent event) {
        if (++events <= MAX_EVENTS) {
            document.event(event);
        }
    }

    /** How many events the document leaves out. */
    public long omittedEvents() {
        return Math.max(0, events - MAX_EVENTS);
    }

    /** Records and returns what has happened at the tested ports since the last reading. */
    public List<RunEvent> readPorts() {
        List<RunEvent> news = new ArrayList<>();
        logs = testbed.readPorts(tested, news::add);
        news.forEach(this::event);
        return news;
    }

    /** Takes the last reading of the counters. A plan calls it before traffic that they must not count. */
    public void finishCounters() {
        if (!countersAreFinal) {
            countersAreFinal = true;
            readPorts();
        }
    }

    /** The counters of the tested ports. */
    public Map<Port, PortLog> logs() {
        return logs;
    }

    /** Records the rule on counters. It is skipped, and not passed, if some port's counters are unknown. */
    public void judgeCounters(List<Finding> found) {
        long unknown = tested.size()
                - logs.size()
                + found.stream()
                        .filter(Fault.EVIDENCE_UNKNOWN::is)
                        .map(Finding::place)
                        .distinct()
                        .count();
        Map<String, Long> congestion = logs.values().stream()
                .flatMap(log -> log.changes().stream())
                .filter(change -> CounterFindings.showsCongestion(change.name()))
                .collect(Collectors.groupingBy(
                        CounterChange::name, TreeMap::new, Collectors.summingLong(CounterChange::increase)));
        String detail = (tested.isEmpty()
                        ? "not read"
                        : unknown == 0
                                ? "no error, loss or flap"
                                : "unknown on " + unknown + " of " + tested.size() + " ports")
                + (congestion.isEmpty() ? "" : "; congestion: " + CounterFindings.describe(congestion));
        Check check = Check.of("counters and port events", found, detail);
        add(found);
        document.check(
                check.status() == Check.Status.PASS && (unknown > 0 || tested.isEmpty())
                        ? check.withStatus(Check.Status.SKIPPED, detail)
                        : check);
    }

    /** Such as {@code links trained at 400 Gb/s (4X NDR) and 200 Gb/s (2X NDR)}. */
    public static String trainedRates(Stream<LinkEnd> ends, boolean several) {
        return (several ? "links" : "link") + " trained at "
                + ends.map(end -> end.port().rate().map(LinkRate::toString).orElse("an unknown rate"))
                        .distinct()
                        .collect(Collectors.joining(" and "));
    }
}
