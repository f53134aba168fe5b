package rdmabench.cli.report;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import rdmabench.model.ComparedFigure;
import rdmabench.model.PortRef;
import rdmabench.spec.Metric;

/** The figures of {@code compare} in words. */
public final class ComparisonTable {
    public static final List<String> HEADINGS =
            List.of("Test", "Direction", "Size", "Baseline", "New", "Change", "Allowed", "Result");

    private static final Comparator<ComparedFigure> WORST_FIRST = Comparator.<ComparedFigure, Boolean>comparing(
                    figure -> !figure.outcome().fails())
            .thenComparingDouble(
                    figure -> worseSign(figure) * -changePercent(figure).orElse(0));

    private ComparisonTable() {}

    /** All rows in their order, or the worst ones if there are too many. */
    public static List<List<String>> rows(List<ComparedFigure> figures, int most) {
        return (figures.size() > most ? figures.stream().sorted(WORST_FIRST).limit(most) : figures.stream())
                .map(ComparisonTable::row)
                .toList();
    }

    /** Such as {@code write bandwidth, node1 mlx5_0:1 -> node2 mlx5_0:1, 1 MiB}. */
    public static String name(ComparedFigure figure) {
        return test(figure) + ", " + direction(figure) + ", " + Wording.size(figure.sizeBytes());
    }

    /** Such as {@code baseline 390.00 Gb/s, new 351.00 Gb/s, change -10.0%, allowed -5.0%}. */
    static String detail(ComparedFigure figure) {
        return "baseline " + amount(figure, figure.baseline()) + ", new " + amount(figure, figure.latest())
                + (figure.allowedPercent().isPresent()
                        ? ", change " + percent(changePercent(figure), 1) + ", allowed "
                                + percent(figure.allowedPercent(), worseSign(figure))
                        : "");
    }

    private static List<String> row(ComparedFigure figure) {
        return List.of(
                test(figure),
                direction(figure),
                Wording.size(figure.sizeBytes()),
                amount(figure, figure.baseline()),
                amount(figure, figure.latest()),
                percent(changePercent(figure), 1),
                percent(figure.allowedPercent(), worseSign(figure)),
                switch (figure.outcome()) {
                    case PASS -> "";
                    case WITHIN_NOISE -> "within the noise";
                    case REGRESSION -> "REGRESSION";
                    case MISSING -> "MISSING";
                    case NOT_COMPARED -> "not compared";
                });
    }

    private static String test(ComparedFigure figure) {
        return Wording.test(figure.test())
                + (figure.settings().isEmpty() ? "" : ", " + Wording.settings(figure.settings()));
    }

    private static String direction(ComparedFigure figure) {
        return figure.from().map(PortRef::toString).orElse("any")
                + (figure.bothWays() ? " <-> " : " -> ")
                + figure.to().map(PortRef::toString).orElse("any");
    }

    private static String amount(ComparedFigure figure, OptionalDouble value) {
        return value.isPresent() ? Wording.amount(value.getAsDouble(), figure.unit()) : "not measured";
    }

    private static int worseSign(ComparedFigure figure) {
        return figure.test().metric() == Metric.LATENCY ? 1 : -1;
    }

    private static OptionalDouble changePercent(ComparedFigure figure) {
        return figure.baseline().orElse(0) > 0 && figure.latest().isPresent()
                ? OptionalDouble.of(
                        100 * (figure.latest().getAsDouble() / figure.baseline().getAsDouble() - 1))
                : OptionalDouble.empty();
    }

    private static String percent(OptionalDouble value, int sign) {
        return value.isPresent() ? String.format(Locale.ROOT, "%+.1f%%", sign * value.getAsDouble()) : "";
    }
}
