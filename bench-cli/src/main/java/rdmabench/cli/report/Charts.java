package rdmabench.cli.report;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rdmabench.document.Json;
import rdmabench.model.Bandwidth;
import rdmabench.model.Flow;
import rdmabench.model.Groups;
import rdmabench.model.Latency;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.RunDocument;
import rdmabench.model.TestKind;
import rdmabench.spec.Operation;

/** The series that the HTML report draws, with all runs overlaid. */
final class Charts {
    /** More series than this cannot be told apart. The tables have the rest. */
    private static final int MAX_SERIES = 12;

    private static final int MAX_LINKS = 500;
    private static final int MAX_POINTS = 1000;

    /** A line through fewer sizes would suggest figures that were not measured. */
    private static final int SIZES_OF_A_SWEEP = 4;

    record Point(double x, double y) {}

    /** The style is {@code line}, {@code points} or {@code ceiling}. */
    record Series(String label, String style, List<Point> points) {}

    /** The axis is {@code size}, {@code percentile} or {@code seconds}. */
    record Chart(String title, String axis, String unit, String note, List<Series> series) {
        String json() {
            return Json.MAPPER.writeValueAsString(this);
        }
    }

    /** The measurements of one link that differ only in size. */
    private record Group(String label, String owner, LinkResult link, boolean inRailTable, List<Measurement> bySize) {}

    private record Key(TestKind test, Flow flow, int tcpStreams) {}

    private final List<Group> groups = new ArrayList<>();

    Charts(List<SavedRun> runs) {
        for (SavedRun run : runs) {
            RunDocument document = run.document();
            boolean severalPairs = document.links().stream()
                            .map(link -> List.of(link.a(), link.b()))
                            .distinct()
                            .count()
                    > 1;
            for (LinkResult link : document.links()
                    .subList(0, Math.min(MAX_LINKS, document.links().size()))) {
                String owner =
                        (runs.size() > 1 ? run.name() + ": " : "") + (severalPairs ? Wording.rail(link) + ": " : "");
                link.measurements().stream()
                        .sorted(Comparator.comparingInt(Measurement::sizeBytes))
                        .collect(Groups.by(Charts::keyOf))
                        .forEach((key, sizes) -> groups.add(new Group(
                                owner + Wording.series(sizes.getFirst()) + ", " + Wording.direction(link, key.flow()),
                                owner,
                                link,
                                RailTable.suits(document),
                                thinned(sizes))));
            }
        }
    }

    private static Key keyOf(Measurement measurement) {
        return new Key(
                TestKind.of(measurement),
                measurement.flow(),
                measurement.operation() == Measurement.Verb.TCP ? measurement.streams() : 0);
    }

    private static List<Measurement> thinned(List<Measurement> all) {
        int step = Math.ceilDiv(all.size(), MAX_POINTS);
        return IntStream.iterate(0, i -> i < all.size(), i -> i + step)
                .mapToObj(all::get)
                .toList();
    }

    List<Chart> all() {
        List<Group> bandwidths = groups.stream()
                .filter(group -> group.bySize().getFirst().bandwidth().isPresent())
                .toList();
        List<Group> latencies = groups.stream()
                .filter(group -> group.bySize().getFirst().latency().isPresent())
                .toList();
        return Stream.of(
                        chart(
                                "Bandwidth by message size",
                                "size",
                                "Gb/s",
                                bandwidths.stream()
                                        .filter(group -> !group.inRailTable())
                                        .map(group -> bySize(
                                                group,
                                                each -> each.bandwidth()
                                                        .orElseThrow()
                                                        .gbps())),
                                ceilings(bandwidths.stream()
                                        .filter(group -> !group.inRailTable())
                                        .toList())),
                        chart(
                                "Latency by percentile",
                                "percentile",
                                "\u00b5s",
                                // With several rails, one test on every rail says more than every test on the first
                                // few.
                                latencies.stream()
                                        .filter(group -> !group.inRailTable()
                                                || group.bySize().getFirst().is(Operation.READ))
                                        .map(Charts::byPercentile),
                                List.of()),
                        chart(
                                "Latency by message size",
                                "size",
                                "\u00b5s",
                                latencies.stream()
                                        .filter(Charts::isSweep)
                                        .map(group -> bySize(
                                                group,
                                                each -> each.latency()
                                                        .orElseThrow()
                                                        .typicalUs())),
                                List.of()),
                        chart(
                                "Bandwidth over time",
                                "seconds",
                                "Gb/s",
                                bandwidths.stream().flatMap(Charts::overTime),
                                List.of()))
                .filter(chart -> !chart.series().isEmpty())
                .toList();
    }

    private static Chart chart(
            String title, String axis, String unit, Stream<Series> candidates, List<Series> ceilings) {
        List<Series> series =
                candidates.filter(each -> !each.points().isEmpty()).toList();
        String note = series.size() > MAX_SERIES ? "Only the first " + MAX_SERIES + " series are drawn." : "";
        return new Chart(
                title,
                axis,
                unit,
                note,
                Stream.concat(series.stream().limit(MAX_SERIES), ceilings.stream())
                        .toList());
    }

    private static boolean isSweep(Group group) {
        return group.bySize().stream().map(Measurement::sizeBytes).distinct().count() >= SIZES_OF_A_SWEEP;
    }

    private static Series bySize(Group group, ToDoubleFunction<Measurement> figure) {
        return new Series(
                group.label(),
                isSweep(group) ? "line" : "points",
                group.bySize().stream()
                        .map(each -> new Point(each.sizeBytes(), figure.applyAsDouble(each)))
                        .toList());
    }

    /** A curve under a sweep that has one, and otherwise the level for large writes. Equal ones are drawn once. */
    private static List<Series> ceilings(List<Group> bandwidths) {
        IntSummaryStatistics sizes = bandwidths.stream()
                .flatMap(group -> group.bySize().stream())
                .mapToInt(Measurement::sizeBytes)
                .summaryStatistics();
        Map<List<Point>, Series> distinct = new LinkedHashMap<>();
        for (Group group : bandwidths.stream().limit(MAX_SERIES).toList()) {
            if (isSweep(group)
                    && group.bySize().stream()
                            .allMatch(each -> each.ceilingGbps().isPresent())) {
                List<Point> curve =
                        bySize(group, each -> each.ceilingGbps().orElseThrow()).points();
                distinct.putIfAbsent(curve, new Series(group.owner() + "ceiling", "ceiling", curve));
            } else {
                group.link().ceiling().ifPresent(ceiling -> {
                    List<Point> level = List.of(
                            new Point(sizes.getMin() / 2.0, ceiling.gbps()),
                            new Point(sizes.getMax() * 2.0, ceiling.gbps()));
                    distinct.putIfAbsent(
                            level, new Series(group.owner() + "one-way ceiling, " + ceiling.basis(), "ceiling", level));
                });
            }
        }
        return List.copyOf(distinct.values());
    }

    private static Series byPercentile(Group group) {
        Measurement smallest = group.bySize().getFirst();
        Latency latency = smallest.latency().orElseThrow();
        return new Series(
                group.label() + ", " + Wording.size(smallest.sizeBytes())
                        + (latency.oneWay() ? ", one-way" : ", round trip"),
                "line",
                latency.percentiles().stream()
                        .map(point -> new Point(point.percent(), point.us()))
                        .toList());
    }

    /** Where intervals were merged, their lowest rate is drawn too, so that a dip stays in sight. */
    private static Stream<Series> overTime(Group group) {
        Measurement largest = group.bySize().getLast();
        List<Bandwidth.Slice> slices = largest.bandwidth().orElseThrow().overTime();
        String label = group.label() + ", " + Wording.size(largest.sizeBytes());
        Series mean = overTime(label, slices, Bandwidth.Slice::gbps);
        return slices.stream().allMatch(slice -> slice.lowestGbps() == slice.gbps())
                ? Stream.of(mean)
                : Stream.of(mean, overTime(label + ", lowest interval", slices, Bandwidth.Slice::lowestGbps));
    }

    private static Series overTime(
            String label, List<Bandwidth.Slice> slices, ToDoubleFunction<Bandwidth.Slice> figure) {
        return new Series(
                label,
                "line",
                slices.stream()
                        .map(slice -> new Point(slice.startSeconds() + slice.seconds(), figure.applyAsDouble(slice)))
                        .toList());
    }
}
