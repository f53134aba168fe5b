package rdmabench.cli.compare;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.cli.report.Wording;
import rdmabench.model.Flow;
import rdmabench.model.Latency;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.RunDocument;

/** Matches the measurements of two runs. */
final class Comparison {
    /** The last digit of a latency that perftest prints. */
    private static final double RESOLUTION_US = 0.01;

    record Sample(LinkResult link, Measurement measurement) {
        double figure() {
            return measurement
                    .latency()
                    .map(Latency::typicalUs)
                    .orElseGet(() -> measurement.bandwidth().orElseThrow().gbps());
        }
    }

    /** The same test in both runs. It is named by its ports where a run has several pairs of them. */
    record Pair(Sample base, Sample latest, boolean byPorts) {
        private boolean isLatency() {
            return base.measurement().latency().isPresent();
        }

        /** A timed run of perftest gives only a mean, which must not be held against a median. */
        private double figure(Sample sample) {
            boolean byMean = Stream.of(base, latest)
                    .flatMap(each -> each.measurement().latency().stream())
                    .anyMatch(latency -> latency.percentileUs(50).isEmpty());
            return byMean ? sample.measurement().latency().orElseThrow().meanUs() : sample.figure();
        }

        boolean isRegression(double tolerance) {
            double before = figure(base);
            double after = figure(latest);
            return isLatency()
                    ? after > before * (1 + tolerance) && after - before > RESOLUTION_US * 1.001
                    : after < before * (1 - tolerance);
        }

        List<String> row(double tolerance) {
            Measurement measurement = latest.measurement();
            String unit = isLatency() ? " us" : " Gb/s";
            return List.of(
                    Wording.test(measurement),
                    Wording.direction(latest.link(), measurement.flow()),
                    Wording.size(measurement.sizeBytes()),
                    Wording.number(figure(base)) + unit,
                    Wording.number(figure(latest)) + unit,
                    figure(base) > 0
                            ? String.format(Locale.ROOT, "%+.1f%%", 100 * (figure(latest) / figure(base) - 1))
                            : "",
                    isRegression(tolerance) ? "REGRESSION" : "",
                    byPorts ? Wording.ends(latest.link()) : "");
        }
    }

    private record Key(String ports, String test, Flow flow, int sizeBytes, int streams) {}

    private final boolean byPorts;
    private final Set<Key> runWithSeveralStreamCounts = new HashSet<>();
    private final List<Pair> pairs = new ArrayList<>();
    private final int onlyInBase;
    private final int onlyInNew;

    /** Runs of one link each match whatever their hosts are called, and whatever number of queue pairs each chose. */
    Comparison(RunDocument base, RunDocument latest) {
        byPorts = Stream.of(base, latest)
                .anyMatch(run ->
                        run.links().stream().map(Wording::ends).distinct().count() > 1);
        for (RunDocument run : List.of(base, latest)) {
            Map<Key, Integer> seen = new HashMap<>();
            samples(run).forEach(sample -> {
                Integer streams = seen.put(key(sample, 0), sample.measurement().streams());
                if (streams != null && streams != sample.measurement().streams()) {
                    runWithSeveralStreamCounts.add(key(sample, 0));
                }
            });
        }
        Map<Key, List<Sample>> before = group(base);
        Map<Key, List<Sample>> after = group(latest);
        after.forEach((key, repeats) -> Optional.ofNullable(before.get(key))
                .ifPresent(earlier -> pairs.add(new Pair(median(earlier), median(repeats), byPorts))));
        onlyInBase = before.size() - pairs.size();
        onlyInNew = after.size() - pairs.size();
    }

    private static Stream<Sample> samples(RunDocument run) {
        return run.links().stream().flatMap(link -> link.measurements().stream().map(each -> new Sample(link, each)));
    }

    private Key key(Sample sample, int streams) {
        Measurement measurement = sample.measurement();
        return new Key(
                byPorts ? Wording.ends(sample.link()) : "",
                Wording.test(measurement),
                measurement.flow(),
                measurement.sizeBytes(),
                streams);
    }

    private Map<Key, List<Sample>> group(RunDocument run) {
        return samples(run)
                .collect(Collectors.groupingBy(
                        sample -> key(
                                sample,
                                runWithSeveralStreamCounts.contains(key(sample, 0))
                                        ? sample.measurement().streams()
                                        : 0),
                        LinkedHashMap::new,
                        Collectors.toList()));
    }

    /** Of an even number, the worse of the middle two. */
    private static Sample median(List<Sample> repeats) {
        int middle =
                repeats.getFirst().measurement().latency().isPresent() ? repeats.size() / 2 : (repeats.size() - 1) / 2;
        return repeats.stream()
                .sorted(Comparator.comparingDouble(Sample::figure))
                .toList()
                .get(middle);
    }

    List<Pair> pairs() {
        return pairs;
    }

    int onlyInBase() {
        return onlyInBase;
    }

    int onlyInNew() {
        return onlyInNew;
    }
}
