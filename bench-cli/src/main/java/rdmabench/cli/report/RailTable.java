package rdmabench.cli.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import rdmabench.model.ComparedFigure;
import rdmabench.model.Flow;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.RunDocument;
import rdmabench.model.TestKind;
import rdmabench.spec.Operation;

/** The large writes of a run between two hosts with several rails: a row for each rail, and their total. */
final class RailTable {
    private record Column(Flow flow, Measurement.Purpose purpose) {}

    private RailTable() {}

    static Optional<RunView.Section> of(RunDocument run) {
        if (!suits(run)) {
            return Optional.empty();
        }
        List<LinkResult> links = run.links();
        List<Column> columns = Stream.of(Measurement.Purpose.FIRST_TRY, Measurement.Purpose.TOGETHER)
                .flatMap(purpose -> Stream.of(new Column(Flow.A_TO_B, purpose), new Column(Flow.B_TO_A, purpose)))
                .filter(column ->
                        links.stream().anyMatch(link -> writes(link, column).isPresent()))
                .toList();
        List<String> headings = new ArrayList<>(List.of("Rail", "Ceiling"));
        columns.forEach(column -> headings.add(Wording.hosts(links.getFirst(), column.flow())
                + (column.purpose() == Measurement.Purpose.TOGETHER ? ", all rails at once" : "")));
        List<List<String>> rows = new ArrayList<>();
        for (LinkResult link : links) {
            List<String> row = new ArrayList<>(List.of(
                    Wording.rail(link),
                    link.ceiling()
                            .map(ceiling -> Wording.number(ceiling.gbps()))
                            .orElse("unknown")));
            columns.forEach(column -> row.add(cell(link, column)));
            rows.add(row);
        }
        // Rails that ran one at a time have no total, because the host may not carry them all.
        if (columns.stream().anyMatch(column -> column.purpose() == Measurement.Purpose.TOGETHER)) {
            List<String> total = new ArrayList<>(List.of("total", ""));
            columns.forEach(column -> total.add(
                    column.purpose() == Measurement.Purpose.TOGETHER
                            ? Wording.number(links.stream()
                                    .mapToDouble(link -> writes(link, column).orElse(0))
                                    .sum())
                            : ""));
            rows.add(total);
        }
        return Optional.of(new RunView.Section("Large writes on each rail, in Gb/s", Map.of(), headings, rows));
    }

    static boolean suits(RunDocument run) {
        return (run.kind() == RunDocument.Kind.CHECK || run.kind() == RunDocument.Kind.SOAK)
                && run.links().size() > 1;
    }

    private static String cell(LinkResult link, Column column) {
        OptionalDouble gbps = writes(link, column);
        if (gbps.isEmpty()) {
            return link.failures().stream().anyMatch(failure -> failure.flow() == column.flow())
                    ? "failed"
                    : "not measured";
        }
        return Wording.number(gbps.getAsDouble())
                + link.ceiling()
                        .map(ceiling -> " (" + (long) (100 * gbps.getAsDouble() / ceiling.gbps()) + "%)")
                        .orElse("");
    }

    /** The best try in host memory. */
    private static OptionalDouble writes(LinkResult link, Column column) {
        return link.measurements().stream()
                .filter(each -> each.is(Operation.WRITE)
                        && each.flow() == column.flow()
                        && each.memory() == Measurement.Memory.HOST
                        && TestKind.of(each).withoutRetest().purpose() == column.purpose()
                        && Wording.unit(each) == ComparedFigure.Unit.GBPS)
                .mapToDouble(each -> each.bandwidth().orElseThrow().gbps())
                .max();
    }
}
