package rdmabench.cli.perftest;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import rdmabench.cli.Console;
import rdmabench.cli.Destination;
import rdmabench.cli.Main;
import rdmabench.diagnosis.Ceilings;
import rdmabench.diagnosis.CounterFindings;
import rdmabench.diagnosis.HostFindings;
import rdmabench.diagnosis.LinkFindings;
import rdmabench.diagnosis.Verdicts;
import rdmabench.document.Json;
import rdmabench.inventory.CounterReader;
import rdmabench.inventory.InventoryReader;
import rdmabench.loop.CorruptDataException;
import rdmabench.model.AdapterInfo;
import rdmabench.model.Bandwidth;
import rdmabench.model.Ceiling;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.HostResult;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;
import rdmabench.model.RunDocument;
import rdmabench.os.Sysfs;
import rdmabench.perftest.Connection;
import rdmabench.perftest.ControlSpec;
import rdmabench.perftest.Report;
import rdmabench.perftest.SessionListener;
import rdmabench.perftest.SessionSpec;
import rdmabench.result.LatencyResult;
import rdmabench.spec.QueueSpec;
import rdmabench.verbs.FailedCompletionException;
import tools.jackson.core.JacksonException;

/** Keeps a session for {@code --json}. Nothing loads this class, or Jackson, without that option. */
final class Recorder implements SessionListener {
    private final SessionListener printer;
    private final SessionSpec spec;
    private final Destination destination;
    private final Console console;
    private final RunDocument.Builder document;
    private final Inventory inventory = InventoryReader.read(Sysfs.HOST);
    /** Made now, so that Jackson is loaded before a peer or a signal can be kept waiting. */
    private final String inventoryJson = Json.MAPPER.writeValueAsString(inventory);

    private final MeasurementCollector collector;

    private String peerIntroduction = "";
    private @Nullable Connection connection;
    private @Nullable CounterSnapshot countersAtStart;
    private boolean written;

    Recorder(
            List<String> command, SessionSpec spec, Destination destination, Console console, SessionListener printer) {
        this.printer = printer;
        destination.check();
        this.spec = spec;
        this.destination = destination;
        this.console = console;
        this.document = RunDocument.builder(Main.program(), command);
        this.collector = new MeasurementCollector(spec);
    }

    @Override
    public String introduction(String port) {
        return port + "\n" + inventoryJson;
    }

    @Override
    public synchronized void introduced(String text) {
        peerIntroduction = text;
    }

    @Override
    public void bandwidth(Report report) {
        collector.bandwidth(report, List.of());
        printer.bandwidth(report);
    }

    @Override
    public void bandwidth(Report sum, Report local, Report remote) {
        collector.bandwidth(sum, List.of(local, remote));
        printer.bandwidth(sum, local, remote);
    }

    @Override
    public void latency(LatencyResult result) {
        collector.latency(result);
        printer.latency(result);
    }

    @Override
    public void progress(long nanos, long messages) {
        collector.progress(nanos, messages);
    }

    @Override
    public void listening() {
        printer.listening();
    }

    @Override
    public void warning(String message) {
        printer.warning(message);
    }

    @Override
    public void starting() {
        printer.starting();
    }

    @Override
    public void verified(long messages, long bytes) {
        printer.verified(messages, bytes);
    }

    @Override
    public void stopped(boolean here) {
        printer.stopped(here);
    }

    @Override
    public void finished() {
        printer.finished();
    }

    @Override
    public void connected(Connection settled) {
        CounterSnapshot counters = CounterReader.read(Sysfs.HOST, settled.device(), settled.port());
        synchronized (this) {
            connection = settled;
            countersAtStart = counters;
        }
        printer.connected(settled);
    }

    /** Returns this as an interface type, so that the JVM can verify the caller without loading this class. */
    SessionListener listener() {
        return this;
    }

    void ended(boolean limitWasMissed) {
        Optional<String> fault =
                limitWasMissed ? Optional.of("a figure is under --limit_bw or --limit_msgrate") : Optional.empty();
        write(Verdicts.decide(fault, Optional.empty()), List.of(), false);
    }

    void failed(RuntimeException failure, List<Finding> causes) {
        boolean linkIsBad = failure instanceof FailedCompletionException || failure instanceof CorruptDataException;
        Optional<String> reason = Optional.of(String.valueOf(failure.getMessage()));
        write(
                linkIsBad ? Verdicts.decide(reason, Optional.empty()) : Verdicts.decide(Optional.empty(), reason),
                causes,
                false);
    }

    void interrupted() {
        write(Verdicts.decide(Optional.empty(), Optional.of("a signal ended the test")), List.of(), true);
    }

    /** Writes the document with what there is so far. Only the first call does. */
    private synchronized void write(Verdicts.Decision decision, List<Finding> causes, boolean interrupted) {
        if (written) {
            return;
        }
        written = true;
        document.findings(causes);
        String host = inventory.hostname();
        document.host(new HostResult(host, Optional.of(inventory), List.of()));
        if (connection != null) {
            addLink(host, connection, requireNonNull(countersAtStart), causes);
        }
        String summary = decision.reason().orElse("the test ran to its end; the link is not judged");
        destination.write(Json.write(document.build(decision.verdict(), summary, interrupted)), console);
    }

    private void addLink(String host, Connection settled, CounterSnapshot before, List<Finding> causes) {
        CounterSnapshot after = CounterReader.read(Sysfs.HOST, settled.device(), settled.port());
        String port = AdapterInfo.portName(settled.device(), settled.port());
        Optional<LinkEnd> own = LinkEnd.find(host, inventory, port)
                .map(end -> new LinkEnd(
                        host,
                        inventory,
                        end.adapter(),
                        end.port(),
                        settled.gidIndexes().stream().findFirst().flatMap(end.port()::gid)));
        Optional<LinkEnd> peer = peerEnd();
        PortRef peerPort =
                peer.map(PortRef::of).orElse(new PortRef(spec.control().host().orElse("client"), Optional.empty()));
        document.host(new HostResult(peerPort.host(), peer.map(LinkEnd::inventory), List.of()));
        document.host(new HostResult(host, Optional.of(inventory), after.changesSince(before)));

        List<Measurement> measurements = collector.measurements(settled.test());
        Optional<Ceiling> ceiling = Optional.empty();
        if (own.isPresent()) {
            LinkEnd end = own.get();
            long bytes = measurements.stream()
                    .mapToLong(each -> each.sizeBytes()
                            * each.bandwidth().map(Bandwidth::messages).orElse(0L))
                    .sum();
            List<Finding> noticed = new ArrayList<>(
                    peer.map(other -> LinkFindings.of(end, other)).orElseGet(() -> HostFindings.of(end)));
            noticed.addAll(CounterFindings.of(end, before, after, bytes));
            document.findings(Verdicts.asWarnings(noticed, causes));
            if (!spec.port().dualPort()) {
                IntFunction<Optional<Ceiling>> bySize = size -> Ceilings.of(
                        end, peer.orElse(end), settled.test().workload().operation(), size, settled.mtuBytes());
                ceiling = bySize.apply(Ceilings.LARGE_BYTES);
                measurements = measurements.stream()
                        .map(each -> bySize.apply(each.sizeBytes())
                                .filter(_ -> each.bandwidth().isPresent())
                                .map(limit -> each.withCeiling(limit.gbps() * (each.flow() == Flow.BOTH ? 2 : 1)))
                                .orElse(each))
                        .toList();
            }
        }
        PortRef ownPort = new PortRef(host, Optional.of(port));
        boolean client = spec.control().isClient();
        document.link(new LinkResult(
                client ? ownPort : peerPort,
                client ? peerPort : ownPort,
                settings(settled),
                ceiling,
                OptionalDouble.empty(),
                Optional.empty(),
                measurements));
    }

    /** An unreadable introduction is treated as none. */
    private Optional<LinkEnd> peerEnd() {
        String[] parts = peerIntroduction.split("\n", 2);
        try {
            return parts.length < 2
                    ? Optional.empty()
                    : Optional.ofNullable(Json.MAPPER.readValue(parts[1], Inventory.class))
                            .flatMap(theirs ->
                                    LinkEnd.find(spec.control().host().orElse(theirs.hostname()), theirs, parts[0]));
        } catch (JacksonException e) {
            return Optional.empty();
        }
    }

    /** Under the names that are given to the banner of a saved log, so that the two can be compared. */
    private Map<String, String> settings(Connection settled) {
        QueueSpec queues = settled.test().queues();
        return new TreeMap<>(Map.of(
                "MTU", String.valueOf(settled.mtuBytes()),
                "inline size", String.valueOf(settled.inlineBytes()),
                "TX depth", String.valueOf(queues.txDepth()),
                "CQ moderation", String.valueOf(queues.cqModeration()),
                "post list", String.valueOf(queues.postList()),
                "RDMA CM", spec.control().method() == ControlSpec.Method.CM ? "ON" : "OFF",
                "traffic class", String.valueOf(settled.test().path().trafficClass()),
                "service level", String.valueOf(settled.test().path().serviceLevel())));
    }
}
