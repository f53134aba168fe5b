package rdmabench.cli.check;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import rdmabench.cli.Console;
import rdmabench.cli.TextTable;
import rdmabench.diagnosis.Figures;
import rdmabench.document.Variants;
import rdmabench.model.Bandwidth;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.Groups;
import rdmabench.model.Latency;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.RunDocument;
import rdmabench.spec.Operation;

/** The figures of a run between two hosts, as tables for a terminal. */
final class LinkTables {
    private LinkTables() {}

    /** Every figure of one link. */
    static TextTable ofOne(LinkResult link) {
        boolean oneHost = link.a().host().equals(link.b().host());
        String a = oneHost ? link.a().port().orElse("") : link.a().host();
        String b = oneHost ? link.b().port().orElse("") : link.b().host();
        TextTable table = new TextTable().row("bandwidth", a + " -> " + b, b + " -> " + a, "QPs", "threads");
        link.measurements().stream()
                .filter(each -> each.bandwidth().isPresent())
                .collect(Groups.by(Row::of))
                .values()
                .forEach(alike -> table.row(
                        label(alike.getFirst()),
                        cell(alike, flow -> flow != Flow.B_TO_A),
                        cell(alike, flow -> flow == Flow.B_TO_A),
                        distinct(alike, Measurement::streams),
                        distinct(alike, Measurement::threads)));
        List<Measurement> latencies = link.measurements().stream()
                .filter(each -> each.latency().isPresent())
                .toList();
        if (!latencies.isEmpty()) {
            table.row("latency, us", "median", "99%", "99.9%", "worst");
        }
        for (Measurement each : latencies) {
            Latency latency = each.latency().orElseThrow();
            List<String> cells =
                    new ArrayList<>(List.of(name(each) + (latency.oneWay() ? ", one-way" : ", round trip")));
            DoubleStream.of(50, 99, 99.9, 100)
                    .forEach(percent ->
                            cells.add(Figures.of(latency.percentileUs(percent).orElseThrow())));
            table.row(cells);
        }
        return table;
    }

    /** The two directions of one test share a row. */
    private record Row(
            Measurement.Verb operation,
            Measurement.Memory memory,
            Measurement.Purpose purpose,
            boolean small,
            boolean twoWay,
            int tcpStreams) {
        static Row of(Measurement each) {
            return new Row(
                    each.operation(),
                    each.memory(),
                    each.purpose(),
                    isSmall(each),
                    each.flow() == Flow.BOTH,
                    each.operation() == Measurement.Verb.TCP ? each.streams() : 0);
        }
    }

    private static String name(Measurement measurement) {
        return "  "
                + (measurement.is(Operation.FETCH_AND_ADD)
                        ? "atomic"
                        : measurement.operation().name().toLowerCase(Locale.ROOT))
                + Variants.of(measurement).map(variant -> ", " + variant).orElse("");
    }

    private static boolean isSmall(Measurement measurement) {
        return measurement.sizeBytes() <= Long.BYTES;
    }

    private static String label(Measurement measurement) {
        return name(measurement)
                + (measurement.flow() == Flow.BOTH ? ", both ways at once" : "")
                + (isSmall(measurement) ? ", " + measurement.sizeBytes() + " bytes" : "");
    }

    private static String cell(List<Measurement> alike, Predicate<Flow> column) {
        return alike.stream()
                .filter(each -> column.test(each.flow()))
                .findFirst()
                .map(each -> isSmall(each)
                        ? Figures.of(each.bandwidth().orElseThrow().messagesPerSecond() / 1e6) + " M/s"
                        : Figures.gbps(each.bandwidth().orElseThrow().gbps())
                                + (each.flow() == Flow.BOTH ? " in total" : ""))
                .orElse("");
    }

    private static String distinct(List<Measurement> alike, Function<Measurement, Integer> count) {
        return alike.stream().map(count).distinct().map(String::valueOf).collect(Collectors.joining(", "));
    }

    /**
     * A column of the table of several links.
     *
     * @param summed whether the links ran at the same time, so that their sum means something
     */
    private record Column(String title, boolean summed, Predicate<Measurement> holds) {
        OptionalDouble of(LinkResult link) {
            return link.measurements().stream()
                    .filter(holds)
                    .mapToDouble(each -> each.bandwidth()
                            .map(Bandwidth::gbps)
                            .orElseGet(() -> each.latency().orElseThrow().typicalUs()))
                    .min();
        }
    }

    private static Predicate<Measurement> large(
            Operation operation, Measurement.Purpose purpose, Measurement.Memory memory, Flow... flows) {
        return each -> each.is(operation)
                && each.bandwidth().isPresent()
                && !isSmall(each)
                && each.purpose() == purpose
                && each.memory() == memory
                && List.of(flows).contains(each.flow());
    }

    private static List<Column> columns() {
        Measurement.Purpose first = Measurement.Purpose.FIRST_TRY;
        Measurement.Memory host = Measurement.Memory.HOST;
        return List.of(
                new Column("write ->", false, large(Operation.WRITE, first, host, Flow.A_TO_B)),
                new Column("write <-", false, large(Operation.WRITE, first, host, Flow.B_TO_A)),
                new Column(
                        "together ->", true, large(Operation.WRITE, Measurement.Purpose.TOGETHER, host, Flow.A_TO_B)),
                new Column(
                        "together <-", true, large(Operation.WRITE, Measurement.Purpose.TOGETHER, host, Flow.B_TO_A)),
                new Column(
                        "unverified ->",
                        true,
                        large(Operation.WRITE, Measurement.Purpose.UNVERIFIED, host, Flow.A_TO_B)),
                new Column(
                        "unverified <-",
                        true,
                        large(Operation.WRITE, Measurement.Purpose.UNVERIFIED, host, Flow.B_TO_A)),
                new Column(
                        "verified ->", true, large(Operation.WRITE, Measurement.Purpose.VERIFIED, host, Flow.A_TO_B)),
                new Column(
                        "verified <-", true, large(Operation.WRITE, Measurement.Purpose.VERIFIED, host, Flow.B_TO_A)),
                new Column("read", false, large(Operation.READ, first, host, Flow.A_TO_B, Flow.B_TO_A)),
                new Column("send", false, large(Operation.SEND, first, host, Flow.A_TO_B, Flow.B_TO_A)),
                new Column(
                        "GPU write",
                        false,
                        large(Operation.WRITE, first, Measurement.Memory.GPU, Flow.A_TO_B, Flow.B_TO_A)),
                new Column("best TCP", false, each -> each.operation() == Measurement.Verb.TCP && each.streams() > 1),
                new Column(
                        "latency, us",
                        false,
                        each -> each.is(Operation.WRITE) && each.latency().isPresent()));
    }

    /** A row for each link, and the host's total. */
    static String ofSeveral(RunDocument run) {
        List<LinkResult> links = run.links();
        List<Column> columns = columns().stream()
                .filter(column ->
                        links.stream().anyMatch(link -> column.of(link).isPresent()))
                .toList();
        String near = links.getFirst().a().host();
        String far = links.getFirst().b().host();
        TextTable table =
                new TextTable().row(cells(Stream.of(near, far, "result", "expected"), columns, Column::title));
        for (LinkResult link : links) {
            Stream<String> start = Stream.of(
                    link.a().port().orElse(""),
                    link.b().port().orElse(""),
                    result(link, run.findings()),
                    link.ceiling().map(ceiling -> Figures.of(ceiling.gbps())).orElse("-"));
            table.row(cells(
                    start,
                    columns,
                    column -> column.of(link).isPresent()
                            ? Figures.of(column.of(link).getAsDouble())
                            : "-"));
        }
        if (columns.stream().anyMatch(Column::summed)) {
            table.row(cells(
                    Stream.of("total", "", "", ""),
                    columns,
                    column -> column.summed()
                            ? Figures.of(links.stream()
                                    .mapToDouble(link -> column.of(link).orElse(0))
                                    .sum())
                            : ""));
        }
        return table + "\n"
                + Console.printable(
                        "Rates are in Gb/s. -> is from the first port to the second. A column with no arrow shows the slower direction.");
    }

    private static List<String> cells(Stream<String> start, List<Column> columns, Function<Column, String> cell) {
        return Stream.concat(start, columns.stream().map(cell)).toList();
    }

    private static String result(LinkResult link, List<Finding> findings) {
        return findings.stream()
                .filter(finding -> finding.severity() != Finding.Severity.INFO
                        && List.of(link.a(), link.b()).contains(finding.ref()))
                .map(Finding::severity)
                .min(Comparator.naturalOrder())
                .map(Enum::name)
                .orElse(link.measurements().isEmpty() ? "not run" : "ok");
    }
}
