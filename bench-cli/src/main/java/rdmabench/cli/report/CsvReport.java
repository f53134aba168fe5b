package rdmabench.cli.report;

import java.io.StringWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.regex.Pattern;
import rdmabench.cli.Console;
import rdmabench.document.Variants;
import rdmabench.model.Bandwidth;
import rdmabench.model.Latency;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import tools.jackson.databind.SequenceWriter;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvWriteFeature;

/** A row for each measurement. */
final class CsvReport {
    private record Row(SavedRun run, LinkResult link, Measurement measurement) {}

    private static final Map<String, Function<Row, Object>> COLUMNS = columns();

    /** A spreadsheet would run a cell that starts like a formula, and some split cells at a semicolon. */
    private static final Pattern FORMULA = Pattern.compile("(^|;)(?=\\s*[-=+@])");

    private CsvReport() {}

    private static Map<String, Function<Row, Object>> columns() {
        Map<String, Function<Row, Object>> columns = new LinkedHashMap<>();
        columns.put("run", row -> row.run().name());
        columns.put(
                "started",
                row -> row.run()
                        .document()
                        .run()
                        .started()
                        .map(Instant::toString)
                        .orElse(""));
        columns.put("verdict", row -> row.run().document().verdict());
        columns.put("a_host", row -> row.link().a().host());
        columns.put("a_port", row -> row.link().a().port().orElse(""));
        columns.put("b_host", row -> row.link().b().host());
        columns.put("b_port", row -> row.link().b().port().orElse(""));
        columns.put("flow", row -> row.measurement().flow());
        columns.put("operation", row -> row.measurement().operation());
        columns.put("transport", row -> row.measurement().transport());
        columns.put("variant", row -> Variants.of(row.measurement()).orElse(""));
        columns.put("size_bytes", row -> row.measurement().sizeBytes());
        columns.put("streams", row -> row.measurement().streams());
        columns.put("threads", row -> row.measurement().threads());
        columns.put(
                "window_seconds",
                row -> row.measurement()
                        .bandwidth()
                        .map(Bandwidth::windowSeconds)
                        .orElseGet(
                                () -> row.measurement().latency().orElseThrow().windowSeconds()));
        columns.put("gbps", of(Measurement::bandwidth, Bandwidth::gbps));
        columns.put("peak_gbps", of(Measurement::bandwidth, Bandwidth::peakGbps));
        columns.put("ceiling_gbps", row -> row.measurement().ceilingGbps());
        columns.put("messages_per_second", of(Measurement::bandwidth, Bandwidth::messagesPerSecond));
        columns.put("latency_kind", of(Measurement::latency, latency -> latency.oneWay() ? "one_way" : "round_trip"));
        columns.put("mean_us", of(Measurement::latency, Latency::meanUs));
        columns.put("min_us", of(Measurement::latency, latency -> latency.percentileUs(0)));
        columns.put("median_us", of(Measurement::latency, latency -> latency.percentileUs(50)));
        columns.put("p99_us", of(Measurement::latency, latency -> latency.percentileUs(99)));
        columns.put("p999_us", of(Measurement::latency, latency -> latency.percentileUs(99.9)));
        columns.put("max_us", of(Measurement::latency, latency -> latency.percentileUs(100)));
        return columns;
    }

    private static <T> Function<Row, Object> of(Function<Measurement, Optional<T>> part, Function<T, Object> figure) {
        return row -> part.apply(row.measurement()).map(figure).orElse("");
    }

    static String of(List<SavedRun> runs) {
        StringWriter text = new StringWriter();
        try (SequenceWriter rows = CsvMapper.builder()
                .enable(CsvWriteFeature.STRICT_CHECK_FOR_QUOTING)
                .build()
                .writer()
                .writeValues(text)) {
            rows.write(List.copyOf(COLUMNS.keySet()));
            for (SavedRun run : runs) {
                for (LinkResult link : run.document().links()) {
                    for (Measurement measurement : link.measurements()) {
                        Row row = new Row(run, link, measurement);
                        rows.write(COLUMNS.values().stream()
                                .map(column -> cell(column.apply(row)))
                                .toList());
                    }
                }
            }
        }
        return text.toString();
    }

    private static String cell(Object value) {
        return switch (value) {
            case OptionalDouble figure -> figure.isPresent() ? cell(figure.getAsDouble()) : "";
            case Double figure ->
                Double.isFinite(figure)
                        ? BigDecimal.valueOf(figure)
                                .round(new MathContext(9))
                                .stripTrailingZeros()
                                .toPlainString()
                        : "";
            case Integer count -> count.toString();
            case Enum<?> constant -> constant.name().toLowerCase(Locale.ROOT);
            default -> FORMULA.matcher(Console.printable(value.toString())).replaceAll("$1'");
        };
    }
}
