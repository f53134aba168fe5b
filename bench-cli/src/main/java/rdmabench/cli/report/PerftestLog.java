package rdmabench.cli.report;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rdmabench.model.Bandwidth;
import rdmabench.model.Flow;
import rdmabench.model.HostResult;
import rdmabench.model.Invocation;
import rdmabench.model.Latency;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;
import rdmabench.os.RunException;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.Workload;

/**
 * Reads the saved output of perftest's commands. The text may hold several tests, and anything else around them. Every
 * line of a table may have a prefix, such as a CI log's time.
 */
final class PerftestLog {
    private static final int LONGEST_LINE = 1000;
    private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*[A-Za-z]");
    private static final Pattern TITLE = Pattern.compile(
            "(Send_imm|Send|RDMA_Write_imm|RDMA_Write|RDMA_Read|CMP_AND_SWAP|FETCH_AND_ADD) (Bidirectional )?(Post List )?(BW|Latency) (\\w+ )?Test");
    private static final Map<String, Operation> OPERATIONS = Map.of(
            "Send",
            Operation.SEND,
            "Send_imm",
            Operation.SEND_WITH_IMMEDIATE,
            "RDMA_Write",
            Operation.WRITE,
            "RDMA_Write_imm",
            Operation.WRITE_WITH_IMMEDIATE,
            "RDMA_Read",
            Operation.READ,
            "CMP_AND_SWAP",
            Operation.COMPARE_AND_SWAP,
            "FETCH_AND_ADD",
            Operation.FETCH_AND_ADD);
    private static final Pattern FIELD = Pattern.compile(
            "(Device|Number of qps|Connection type|Mtu|Link type|Max inline data|TX depth|CQ Moderation|Post List|rdma_cm QPs)\\h*:\\h*([^\\h\\[]+)");
    private static final Pattern FAILURE = Pattern.compile(
            "Completion with error|Failed status \\d|Failed to complete run_iter|Couldn't post|Did not get Message|ib_\\w+_(bw|lat): (?!warning)");

    private static final Pattern BLANKS = Pattern.compile("\\h+");
    private static final Pattern COUNT = Pattern.compile("\\d{1,18}");
    private static final Pattern FIGURE = Pattern.compile("\\d{1,18}(\\.\\d+)?");
    private static final Map<String, String> SETTINGS = Map.of(
            "Mtu",
            "MTU",
            "Link type",
            "link type",
            "Max inline data",
            "inline size",
            "TX depth",
            "TX depth",
            "CQ Moderation",
            "CQ moderation",
            "Post List",
            "post list",
            "rdma_cm QPs",
            "RDMA CM");
    /** Half of the last digit of a printed bandwidth. */
    private static final double ROUNDING = 0.005;

    /** One run of one command. */
    private record Test(
            Operation operation,
            boolean bidirectional,
            boolean server,
            Map<String, String> fields,
            List<Measurement> measurements) {
        Test(MatchResult title, boolean server) {
            this(
                    requireNonNull(OPERATIONS.get(title.group(1))),
                    title.group(2) != null,
                    server,
                    new HashMap<>(),
                    new ArrayList<>());
        }
    }

    private final List<Test> tests = new ArrayList<>();

    /** The places, from 1, of the tests that broke off. */
    private final Set<Integer> broken = new HashSet<>();

    private boolean serverIsNext;
    private boolean inHalfOfSum;
    private @Nullable String header;
    private int prefixWords;
    private int lineNumber;

    private PerftestLog() {}

    static RunDocument parse(String text) {
        PerftestLog log = new PerftestLog();
        text.lines().forEach(log::take);
        return log.document();
    }

    private void take(String raw) {
        lineNumber++;
        String line = raw.length() > LONGEST_LINE ? "" : COLOUR.matcher(raw).replaceAll("");
        Matcher title = TITLE.matcher(line);
        if (title.find()) {
            noteUnclosedSweep();
            tests.add(new Test(title, serverIsNext));
            serverIsNext = false;
            inHalfOfSum = false;
            header = null;
        } else if (FAILURE.matcher(line).find()) {
            broken.add(tests.size());
        } else if (line.contains("Waiting for client to connect")) {
            serverIsNext = true;
        } else if (line.contains("Local results:") || line.contains("Remote results:")) {
            inHalfOfSum = true;
        } else if (line.contains("#bytes") && line.contains("#iterations")) {
            openTable(line);
        } else if (line.contains("--------")) {
            header = null;
        } else if (header != null) {
            takeRow(line, header, tests.getLast());
        } else if (!tests.isEmpty()) {
            FIELD.matcher(line)
                    .results()
                    .forEach(field -> tests.getLast().fields().putIfAbsent(field.group(1), field.group(2)));
        }
    }

    /** A table with no closing rule is normal for one size, as an endless run prints none. */
    private void noteUnclosedSweep() {
        List<Measurement> rows = header == null ? List.of() : tests.getLast().measurements();
        if (rows.size() > 1
                && rows.getFirst().sizeBytes() < rows.getLast().sizeBytes()
                && rows.getLast().sizeBytes() < Workload.LARGEST_SWEEP_BYTES) {
            broken.add(tests.size());
        }
    }

    private void openTable(String line) {
        if (tests.isEmpty()) {
            throw new RunException(
                    "the table at line " + lineNumber
                            + " has no title above it, such as RDMA_Write BW Test, so the test is unknown; save perftest's whole output");
        }
        header = inHalfOfSum ? null : line;
        prefixWords = words(line.substring(0, line.indexOf("#bytes"))).size();
    }

    private static List<String> words(String text) {
        return BLANKS.splitAsStream(text).filter(word -> !word.isEmpty()).toList();
    }

    private void takeRow(String line, String heading, Test test) {
        List<String> cells = words(line).stream().skip(prefixWords).toList();
        if (cells.size() < 2 || !cells.stream().limit(2).allMatch(COUNT.asMatchPredicate())) {
            return;
        }
        boolean isBandwidth = heading.contains("BW average");
        int columns = isBandwidth ? 5 : heading.contains("t_typical") ? 9 : 4;
        if (cells.size() < columns
                || !cells.stream().limit(columns).allMatch(FIGURE.asMatchPredicate())
                || Long.parseLong(cells.getFirst()) > Integer.MAX_VALUE) {
            throw new RunException("line " + lineNumber + " is cut short or damaged: a row of this table has " + columns
                    + " numbers, each with a point for decimals");
        }
        double[] row =
                cells.stream().limit(columns).mapToDouble(Double::parseDouble).toArray();
        String qps = test.fields().getOrDefault("Number of qps", "");
        test.measurements()
                .add(new Measurement(
                        Measurement.Verb.of(test.operation()),
                        Stream.of(Measurement.Protocol.values())
                                .filter(each -> each.name().equals(test.fields().get("Connection type")))
                                .findFirst()
                                .orElse(Measurement.Protocol.RC),
                        (int) row[0],
                        test.bidirectional()
                                ? Flow.BOTH
                                : Flow.of(test.operation(), isBandwidth ? Metric.BANDWIDTH : Metric.LATENCY, true),
                        Measurement.Purpose.FIRST_TRY,
                        Measurement.Memory.HOST,
                        qps.matches("\\d{1,9}") ? Integer.parseInt(qps) : 1,
                        1,
                        isBandwidth ? Optional.of(bandwidth(row, heading)) : Optional.empty(),
                        isBandwidth
                                ? Optional.empty()
                                : Optional.of(latency(row, !test.operation().fetches())),
                        OptionalDouble.empty(),
                        Optional.empty()));
    }

    /** Older releases write MB/sec for mebibytes. */
    private static Bandwidth bandwidth(double[] row, String heading) {
        double unit = heading.contains("Gb/sec") ? 1 : Bandwidth.gbps(1, 1 << 20);
        double gbps = row[3] * unit;
        // For small messages the rate has digits that the bandwidth has lost.
        double fromRate = Bandwidth.gbps(row[4] * 1e6, (long) row[0]);
        return new Bandwidth(
                Math.abs(fromRate - gbps) <= ROUNDING * unit ? fromRate : gbps,
                row[4] * 1e6,
                row[2] > 0 ? OptionalDouble.of(row[2] * unit) : OptionalDouble.empty(),
                (long) row[1],
                OptionalDouble.empty(),
                List.of());
    }

    private static Latency latency(double[] row, boolean oneWay) {
        if (row.length == 4) {
            return new Latency(
                    oneWay, (long) row[1], row[2], OptionalDouble.empty(), OptionalDouble.empty(), List.of());
        }
        return new Latency(
                oneWay,
                (long) row[1],
                row[5],
                OptionalDouble.of(row[6]),
                OptionalDouble.empty(),
                List.of(
                        new Latency.Percentile(0, row[2]),
                        new Latency.Percentile(50, row[4]),
                        new Latency.Percentile(99, row[7]),
                        new Latency.Percentile(99.9, row[8]),
                        new Latency.Percentile(100, row[3])));
    }

    private RunDocument document() {
        if (tests.isEmpty()) {
            throw new RunException(
                    "it is neither a result document nor the output of perftest: it has no title such as RDMA_Write BW Test");
        }
        noteUnclosedSweep();
        // The passive end of a read or atomic latency test prints no table.
        long unfinished = IntStream.range(0, tests.size())
                .filter(index -> {
                    Test test = tests.get(index);
                    return broken.contains(index + 1)
                            || (test.measurements().isEmpty()
                                    && !(test.server() && test.operation().fetches()));
                })
                .count();
        List<LinkResult> links = tests.stream()
                .filter(test -> !test.measurements().isEmpty())
                .map(PerftestLog::link)
                .toList();
        if (links.isEmpty()) {
            throw new RunException(
                    "it has perftest's banner but no result: the run failed, or this is the end that prints none");
        }
        return new RunDocument(
                RunDocument.SCHEMA_VERSION,
                RunDocument.Kind.PERFTEST,
                unfinished > 0 ? Verdict.ERROR : Verdict.PASS,
                unfinished > 0
                        ? unfinished + " of the " + tests.size()
                                + " tests in this output of perftest broke off or gave no result"
                        : "perftest gave these figures; they are not judged",
                new Invocation("perftest", List.of(), Optional.empty(), OptionalDouble.empty(), false),
                Optional.empty(),
                List.of(),
                List.of(),
                links,
                List.of(
                        new HostResult("client", Optional.empty(), List.of()),
                        new HostResult("server", Optional.empty(), List.of())),
                List.of());
    }

    private static LinkResult link(Test test) {
        Map<String, String> settings = new TreeMap<>();
        test.fields()
                .forEach((label, value) ->
                        Optional.ofNullable(SETTINGS.get(label)).ifPresent(name -> settings.put(name, value)));
        Optional<String> device = Optional.ofNullable(test.fields().get("Device"));
        return new LinkResult(
                new PortRef("client", device.filter(_ -> !test.server())),
                new PortRef("server", device.filter(_ -> test.server())),
                settings,
                Optional.empty(),
                OptionalDouble.empty(),
                Optional.empty(),
                test.measurements());
    }
}
