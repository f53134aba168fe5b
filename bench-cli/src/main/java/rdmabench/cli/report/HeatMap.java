package rdmabench.cli.report;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rdmabench.model.Ceiling;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.Groups;
import rdmabench.model.HostResult;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;
import rdmabench.model.RunDocument;

/** A fabric test as colours: each port's best rate, and each pair's rate on the first try. */
record HeatMap(List<String> rails, List<Block> blocks, List<Matrix> matrices, String basis) {
    private static final int HOSTS_A_BLOCK = 16;
    private static final int AXIS_LABELS = 16;

    /** With more cells, the good ones lose their tooltips, so that the page stays small. */
    private static final int MOST_TOOLTIPS = 8192;

    /** The lowest percentage of each shade, from the best down. Below the last is the worst shade. */
    private static final int[] SHADES = {95, 90, 75, 50};

    private static final String NONE = "none";
    private static final String FAILED = "failed";

    /** The shade is a class of the style sheet. */
    record Cell(String text, String shade, String title) {}

    record Row(String host, boolean blamed, List<Cell> cells) {}

    record Block(List<Row> rows) {}

    /** All the squares of one shade, as an SVG path. */
    record Patch(String shade, String path) {}

    record Label(String host, double percent) {}

    record Matrix(String rail, int size, List<Patch> patches, List<Label> labels) {}

    /** One direction of one test. A failed one has a negative rate. */
    private record Sample(
            String rail, PortRef from, PortRef to, double gbps, OptionalDouble ceiling, boolean firstTry) {}

    private record Place(String rail, String host, boolean sends) {}

    static boolean suits(RunDocument run) {
        return run.kind() == RunDocument.Kind.FABRIC && !run.links().isEmpty();
    }

    static HeatMap of(RunDocument run) {
        List<Sample> samples = run.links().stream().flatMap(HeatMap::samples).toList();
        double fastest = samples.stream().mapToDouble(Sample::gbps).max().orElse(1);
        // A port that trained low must not look good by its own ceiling.
        Map<String, Double> ceilings = samples.stream()
                .collect(Collectors.toMap(
                        Sample::rail, sample -> sample.ceiling().orElse(fastest), Math::max));
        ToDoubleFunction<Sample> percent =
                sample -> sample.gbps() < 0 ? -1 : 100 * sample.gbps() / ceilings.getOrDefault(sample.rail(), fastest);
        Map<String, List<Sample>> byRail = samples.stream().collect(Groups.by(Sample::rail));
        List<String> rails = List.copyOf(byRail.keySet());
        List<String> hosts = run.hosts().stream().map(HostResult::name).toList();
        Map<Place, Sample> best = new HashMap<>();
        BinaryOperator<Sample> faster = BinaryOperator.maxBy(Comparator.comparingDouble(Sample::gbps));
        for (Sample sample : samples) {
            best.merge(new Place(sample.rail(), sample.from().host(), true), sample, faster);
            best.merge(new Place(sample.rail(), sample.to().host(), false), sample, faster);
        }
        Set<String> blamed = run.findings().stream()
                .filter(Finding::fails)
                .map(Finding::host)
                .collect(Collectors.toSet());
        List<Block> blocks = new ArrayList<>();
        for (int first = 0; first < hosts.size(); first += HOSTS_A_BLOCK) {
            blocks.add(new Block(hosts.stream()
                    .skip(first)
                    .limit(HOSTS_A_BLOCK)
                    .map(host -> new Row(
                            host,
                            blamed.contains(host),
                            rails.stream()
                                    .flatMap(rail -> Stream.of(true, false)
                                            .map(sends -> cell(
                                                    best.get(new Place(rail, host, sends)),
                                                    percent,
                                                    best.size() > MOST_TOOLTIPS)))
                                    .toList()))
                    .toList()));
        }
        // If each port has only two partners, a large matrix is nearly empty.
        boolean dense = hosts.size() <= HOSTS_A_BLOCK
                || samples.stream().filter(Sample::firstTry).count() > 2L * best.size();
        List<Matrix> matrices = byRail.entrySet().stream()
                .filter(_ -> dense)
                .map(rail -> matrix(rail.getKey(), rail.getValue(), hosts, percent))
                .toList();
        return new HeatMap(
                rails,
                blocks,
                matrices,
                samples.stream().allMatch(sample -> sample.ceiling().isPresent())
                        ? "of the rail's highest ceiling"
                        : "of the fastest pair, where there is no ceiling");
    }

    /** Incast and GPU memory are left out, as their figures are not the port's own. */
    private static Stream<Sample> samples(LinkResult link) {
        String rail = link.rail().orElse("");
        OptionalDouble ceiling =
                link.ceiling().stream().mapToDouble(Ceiling::gbps).findFirst();
        List<Sample> samples = new ArrayList<>();
        for (Flow flow : List.of(Flow.A_TO_B, Flow.B_TO_A)) {
            PortRef from = link.source(flow);
            PortRef to = link.destination(flow);
            if (link.failures().stream().anyMatch(failure -> failure.flow() == flow)) {
                samples.add(new Sample(rail, from, to, -1, ceiling, true));
            }
            link.measurements().stream()
                    .filter(each -> each.flow() == flow
                            && each.memory() == Measurement.Memory.HOST
                            && each.purpose() != Measurement.Purpose.INCAST)
                    .forEach(each -> each.bandwidth()
                            .ifPresent(bandwidth -> samples.add(new Sample(
                                    rail,
                                    from,
                                    to,
                                    bandwidth.gbps(),
                                    ceiling,
                                    each.purpose() == Measurement.Purpose.FIRST_TRY))));
        }
        return samples.stream();
    }

    private static Cell cell(@Nullable Sample sample, ToDoubleFunction<Sample> percent, boolean crowded) {
        if (sample == null) {
            return new Cell("-", NONE, "not tested");
        }
        double share = percent.applyAsDouble(sample);
        return new Cell(
                share < 0 ? "x" : String.valueOf((long) share),
                shade(share),
                crowded && share >= SHADES[1]
                        ? ""
                        : sample.from() + " -> " + sample.to() + ": "
                                + (share < 0 ? FAILED : Wording.number(sample.gbps()) + " Gb/s"));
    }

    private static String shade(double percent) {
        return percent < 0
                ? FAILED
                : "shade"
                        + IntStream.of(SHADES)
                                .filter(lowest -> percent < lowest)
                                .count();
    }

    private static Matrix matrix(
            String rail, List<Sample> samples, List<String> hosts, ToDoubleFunction<Sample> percent) {
        Map<String, Integer> places = new HashMap<>();
        hosts.forEach(host -> places.putIfAbsent(host, places.size()));
        Map<String, String> paths = samples.stream()
                .filter(Sample::firstTry)
                .collect(Collectors.groupingBy(
                        sample -> shade(percent.applyAsDouble(sample)),
                        TreeMap::new,
                        Collectors.mapping(
                                sample -> "M" + places.get(sample.to().host()) + " "
                                        + places.get(sample.from().host()) + "h1v1h-1z",
                                Collectors.joining())));
        int step = Math.ceilDiv(hosts.size(), AXIS_LABELS);
        return new Matrix(
                rail,
                hosts.size(),
                paths.entrySet().stream()
                        .map(path -> new Patch(path.getKey(), path.getValue()))
                        .toList(),
                IntStream.iterate(0, index -> index < hosts.size(), index -> index + step)
                        .mapToObj(index -> new Label(hosts.get(index), 100 * (index + 0.5) / hosts.size()))
                        .toList());
    }
}
