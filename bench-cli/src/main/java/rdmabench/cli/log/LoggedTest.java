package rdmabench.cli.log;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rdmabench.os.RunException;
import rdmabench.spec.Metric;
import rdmabench.spec.Workload;

/** One test in a log, from its title to the next title of the same host. */
final class LoggedTest {
    private static final int FIRST_SWEEP_BYTES = 2;

    private final Title title;
    private final int titleLine;
    private final String host;
    private final Results results;
    private final Banner banner = new Banner();
    private boolean server;
    private boolean onGpu;

    /** Whether the client and the server wrote their lines into one another's. */
    private boolean bothEnds;

    private @Nullable Header header;
    private @Nullable Consumer<Row> table;
    private Results.@Nullable End end;
    private boolean tableIsOpen;
    private boolean inOneDirectionOfSum;
    private boolean failed;
    private int firstSizeBytes;
    private @Nullable Row last;

    LoggedTest(Title title, int titleLine, String host, boolean server, Results results) {
        this.title = title;
        this.titleLine = titleLine;
        this.host = host;
        this.server = server;
        this.results = results;
    }

    /** Takes a second title as this test's other end, if it is that. */
    boolean joinsOtherEnd(Title other, boolean otherIsServer) {
        boolean joins = !bothEnds && !failed && last == null && server != otherIsServer && title.equals(other);
        if (joins) {
            bothEnds = true;
            if (server) {
                // The client's device is the one to report.
                banner.fields().remove("Device");
            }
            server = false;
        }
        return joins;
    }

    boolean isBeingSetUp() {
        return header == null && !banner.hasAddresses();
    }

    void useGpu() {
        onGpu = true;
    }

    /** Returns whether this is the test's first sign of failure. */
    boolean fail() {
        boolean first = !failed;
        failed = true;
        return first;
    }

    void open(Header columns, int line) {
        if (!columns.hasResultOf(title.metric())) {
            throw new RunException("the table header at line " + line + " is cut short or damaged");
        }
        header = columns;
        tableIsOpen = true;
    }

    void take(List<String> words, int line) {
        String first = words.getFirst();
        if (first.startsWith("--------")) {
            tableIsOpen = false;
        } else if (words.size() == 2 && words.getLast().equals("results:")) {
            // --report-both repeats the table for each direction, under "Local results:" and "Remote results:".
            inOneDirectionOfSum = true;
        } else if (Double.isNaN(Words.number(first))) {
            if (last == null) {
                banner.take(words);
            }
        } else if (header != null && !inOneDirectionOfSum && (tableIsOpen || bothEnds)) {
            takeRow(header, words, line);
        }
    }

    private void takeRow(Header columns, List<String> words, int line) {
        Optional<Row> row = columns.row(words);
        if (row.isPresent()) {
            add(title.metric() == Metric.BANDWIDTH ? inGbps(row.get(), columns, line) : row.get());
        } else if (tableIsOpen && words.size() > 1 && !Double.isNaN(Words.number(words.get(1)))) {
            throw new RunException("line " + line + " is cut short or damaged: a row of this table has "
                    + columns.columns().size() + " numbers, with a point for decimals");
        }
    }

    private static Row inGbps(Row row, Header columns, int line) {
        if (!row.agreesWithRate(columns.gbpsPerUnit())) {
            throw new RunException("line " + line
                    + " is damaged or mixes two outputs: its bandwidth is not its size times its message rate");
        }
        row.convertToGbps(columns.gbpsPerUnit());
        return row;
    }

    private void add(Row row) {
        if (table == null) {
            table = results.table(end());
            firstSizeBytes = row.sizeBytes();
        }
        // The server of a bandwidth test repeats the client's last row.
        if (!bothEnds || last == null || !last.hasSameCells(row)) {
            table.accept(row);
        }
        last = row;
    }

    Results.End end() {
        if (end == null) {
            end = new Results.End(
                    results.shared(Setup.of(title, banner.fields(), onGpu)),
                    server,
                    host,
                    Optional.ofNullable(banner.fields().get("Device")),
                    banner.localPort(),
                    banner.remotePort());
        }
        return end;
    }

    Banner banner() {
        return banner;
    }

    boolean hasBothEnds() {
        return bothEnds;
    }

    /** Why the test did not finish, judged by what is missing from its output. */
    Optional<String> missingResult() {
        if (last == null) {
            // The server of a read or atomic latency test prints no table.
            boolean passive = server && title.operation().fetches() && title.metric() == Metric.LATENCY;
            // A script's own heading, such as "Running RDMA_Write BW Test", has no banner under it.
            boolean heading =
                    !host.isEmpty() && header == null && banner.fields().isEmpty();
            return passive || heading
                    ? Optional.empty()
                    : Optional.of("the test at line " + titleLine + " gave no result");
        }
        // An endless run prints no closing rule either, but it has one size.
        boolean sweep = firstSizeBytes < last.sizeBytes() || (firstSizeBytes == FIRST_SWEEP_BYTES && last.hasPeak());
        return tableIsOpen && sweep && last.sizeBytes() < Workload.LARGEST_SWEEP_BYTES
                ? Optional.of("the sweep at line " + titleLine + " stops after " + last.sizeBytes() + " bytes")
                : Optional.empty();
    }
}
