package rdmabench.cli.perftest;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import rdmabench.cli.Console;
import rdmabench.os.Affinity;
import rdmabench.os.CpuTimes;
import rdmabench.os.Deadline;
import rdmabench.os.Sysfs;
import rdmabench.os.Topology;
import rdmabench.perftest.Connection;
import rdmabench.perftest.Report;
import rdmabench.perftest.SessionListener;
import rdmabench.perftest.SessionSpec;
import rdmabench.result.LatencyResult;
import rdmabench.spec.Metric;
import rdmabench.spec.Role;
import rdmabench.spec.Workload;

/** Prints a session as perftest would, and checks its rows against the limits. */
final class Printer implements SessionListener {
    private static final String STARS = "*".repeat(36);

    private final Arguments arguments;
    private final SessionSpec session;
    private final Workload workload;
    private final ReportOptions options;
    private final MinimumRates minimumRates;
    private final Console console;
    private final BandwidthTable bandwidthTable;
    private final LatencyTable latencyTable;
    private @Nullable JsonReport json;
    private @Nullable CounterWatch counters;
    private @Nullable CpuTimes cpuAtStart;
    private @Nullable String validation;
    private volatile boolean limitWasMissed;
    private volatile boolean limitsWereChecked;

    Printer(Arguments arguments, SessionSpec session, Console console) {
        this.arguments = arguments;
        this.session = session;
        this.workload = session.test().workload();
        this.options = ReportOptions.read(arguments, workload);
        this.minimumRates = MinimumRates.read(arguments, session.unit());
        this.console = console;
        this.bandwidthTable = new BandwidthTable(
                session.unit(),
                session.reportsPerPort(),
                session.ethernet().isPresent() ? session.ethernet().get().serviceLevel() : OptionalInt.empty());
        this.latencyTable = LatencyTable.of(workload.length(), options.cycles(), Sysfs.HOST);
    }

    void announceOptions() {
        Notices.warnings(arguments, workload).forEach(this::warning);
        if (session.ethernet().isPresent()) {
            Notices.rawWarnings(arguments, session.ethernet().get(), workload).forEach(this::warning);
        }
        describe(Notices.forStandardOutput(arguments, session));
        if (session.control().isClient()) {
            listening();
        }
    }

    boolean limitWasMissed() {
        return limitWasMissed;
    }

    /** As in perftest, {@code --reversed} moves the box to the client. */
    @Override
    public void listening() {
        if (session.role() == Role.RESPONDER) {
            describe(List.of("", STARS, "* Waiting for client to connect... *", STARS));
        }
    }

    @Override
    public void connected(Connection connection) {
        Banner banner = new Banner(
                session,
                connection,
                new TrafficOptions(arguments).pollsDynamically(workload),
                new Topology(Sysfs.HOST).nodeOfCpu(Affinity.currentCpu()));
        counters = new CounterWatch(Sysfs.HOST, connection.device(), connection.port(), options.counters());
        if (options.json().isPresent()) {
            json = new JsonReport(options.json().get(), banner.testInfo(), workload.sweep());
        }
        List<String> lines = banner.lines();
        lines.addAll(
                session.ethernet().isPresent()
                        ? FrameLines.of(
                                session.ethernet().get(), connection.test().workload())
                        : AddressLines.of(session, connection));
        if (workload.metric() == Metric.BANDWIDTH || !workload.isPassive(session.role())) {
            lines.addAll(heading());
        }
        describe(lines);
        if (arguments.has(Flag.DATA_VALIDATION_DEBUG)) {
            int depth = connection.test().queues().txDepth();
            console.error("validation: each QP has " + depth + " messages in flight and a ring of " + 2 * depth
                    + " slots; the end that gets a message compares all of it before its slot is used again");
        }
    }

    private List<String> heading() {
        String header = workload.metric() == Metric.BANDWIDTH ? bandwidthTable.header() : latencyTable.header();
        return List.of(bandwidthTable.rule(), header + (options.cpuUtilisation() ? "    CPU_Util[%]" : ""));
    }

    @Override
    public void warning(String message) {
        console.error(arguments.tool().commandName() + ": warning: " + message);
    }

    @Override
    public void starting() {
        if (options.cpuUtilisation()) {
            cpuAtStart = CpuTimes.read(Sysfs.HOST);
        }
    }

    @Override
    public void bandwidth(Report report) {
        print(output -> bandwidthTable.row(report, output));
        limitsWereChecked = true;
        for (String missed : minimumRates.missedBy(report)) {
            limitWasMissed = true;
            console.error(arguments.tool().commandName() + ": " + missed);
        }
    }

    @Override
    public void bandwidth(Report sum, Report local, Report remote) {
        bandwidth(sum);
        if (options.bothDirections()) {
            printDirection("Local", local);
            printDirection("Remote", remote);
        }
    }

    private void printDirection(String name, Report report) {
        describe(List.of(
                Formats.RULE,
                "",
                " " + name + " results:" + (workload.operation().isAtomic() ? "" : " ")));
        describe(heading());
        console.println(
                withCpuUtilisation(bandwidthTable.row(report, options.output())).text());
    }

    @Override
    public void latency(LatencyResult result) {
        if (options.unsortedSamples()) {
            latencyTable.listSamples(result, false, console);
        }
        if (options.sortedSamples()) {
            latencyTable.listSamples(result, true, console);
        }
        if (options.unsortedSamples() || options.sortedSamples()) {
            describe(heading());
        }
        print(output -> latencyTable.row(result, output));
    }

    private void print(Function<ReportOptions.Output, Row> rowFor) {
        Row row = withCpuUtilisation(rowFor.apply(options.output()));
        if (json != null) {
            json.write(row, rowFor.apply(ReportOptions.Output.FULL));
        }
        console.println(row.text());
        requireNonNull(counters).growth().forEach(console::println);
    }

    private Row withCpuUtilisation(Row row) {
        return cpuAtStart == null || !options.isFull()
                ? row
                : row.withCpuUtilisation(CpuTimes.read(Sysfs.HOST).userPercentSince(cpuAtStart));
    }

    @Override
    public void verified(long messages, long bytes) {
        validation = "VALIDATION: PASSED - " + messages + " messages, " + bytes + " bytes";
    }

    @Override
    public void stopped(boolean here) {
        describe(here ? List.of("", " User stopped traffic") : List.of(" Client closed connection"));
        if (here && minimumRates.areSet() && !limitsWereChecked) {
            limitWasMissed = true;
            console.error(arguments.tool().commandName()
                    + ": stopped before the first row, so the limits were never checked");
        }
    }

    @Override
    public void finished() {
        describe(List.of(bandwidthTable.rule()));
        if (validation != null) {
            describe(List.of(validation));
        }
        Duration wait = options.waitBeforeRelease();
        if (wait.isPositive()) {
            console.println(" Waiting " + wait.toSeconds() + " seconds before releasing resources...");
            Deadline.after(wait).await();
        }
    }

    /** Prints what {@code --output} leaves out. */
    private void describe(List<String> lines) {
        if (options.isFull() && !lines.isEmpty()) {
            console.println(String.join("\n", lines));
        }
    }
}
