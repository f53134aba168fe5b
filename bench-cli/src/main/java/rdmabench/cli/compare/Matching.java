package rdmabench.cli.compare;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rdmabench.model.Flow;
import rdmabench.model.Groups;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;
import rdmabench.model.RunDocument;
import rdmabench.model.TestKind;

/**
 * Finds the measurements that stand for the same figure in several runs.
 *
 * <p>Host names, port names and settings are compared only if they vary within one run. Two checks of one rail match
 * whatever their hosts and ports are called. If either has two rails, they match by the client's port. If a log has one
 * test with 1 QP and with 4, it matches by that too.
 */
final class Matching {
    /** Our own commands choose their size for large messages, so any two sizes from here up match. */
    private static final int LARGE_BYTES = 4096;

    private static final Setting QPS = Setting.ofStreams("QPs");
    private static final Setting STREAMS = Setting.ofStreams("streams");

    /** A log names {@code mlx5_0} where a document names {@code mlx5_0:1}. */
    private static final List<Function<Sample, String>> ENDS = List.of(
            sample -> sample.link().a().host(),
            sample -> withoutFirstPort(sample.link().a()),
            sample -> sample.link().b().host(),
            sample -> withoutFirstPort(sample.link().b()));

    private record Key(TestKind test, Flow flow, int sizeBytes, Optional<PortRef> port) {}

    private final int latest;
    private final boolean hasPerftest;
    private final boolean hasFabric;
    private final Map<Key, List<Sample>> groups = new LinkedHashMap<>();
    private final List<Match> matches = new ArrayList<>();

    private Matching(List<RunDocument> runs) {
        latest = runs.size() - 1;
        hasPerftest = runs.stream().anyMatch(run -> run.kind() == RunDocument.Kind.PERFTEST);
        hasFabric = runs.stream().anyMatch(run -> run.kind() == RunDocument.Kind.FABRIC);
    }

    /** The last run is the new one. */
    static List<Match> of(List<RunDocument> runs) {
        Matching matching = new Matching(runs);
        for (int run = 0; run < runs.size(); run++) {
            for (LinkResult link : runs.get(run).links()) {
                for (Measurement measurement : link.measurements()) {
                    matching.add(new Sample(run, link, measurement));
                }
            }
        }
        matching.groups.forEach(
                (key, samples) -> matching.splitByEnds(key, samples, matching.hasFabric ? ENDS.size() : 0));
        return matching.matches;
    }

    private void add(Sample sample) {
        Flow flow = sample.measurement().flow();
        Measurement.Purpose purpose = sample.measurement().purpose();
        if (purpose == Measurement.Purpose.HALF_OF_TWO_WAY) {
            // The sum is compared. A log of the same test has no halves.
            return;
        }
        if (!hasFabric || flow == Flow.BOTH) {
            add(sample, flow, Optional.empty());
            return;
        }
        // A fabric's pairs depend on the order of its hosts, so its figures belong to ports.
        if (purpose != Measurement.Purpose.INCAST) {
            add(sample, Flow.A_TO_B, Optional.of(sample.link().source(flow)));
        }
        add(sample, Flow.B_TO_A, Optional.of(sample.link().destination(flow)));
    }

    private void add(Sample sample, Flow flow, Optional<PortRef> port) {
        int size = sample.measurement().sizeBytes();
        Key key = new Key(
                TestKind.of(sample.measurement()).withoutRetest(),
                flow,
                hasPerftest ? size : Math.min(size, LARGE_BYTES),
                port);
        groups.computeIfAbsent(key, _ -> new ArrayList<>(2)).add(sample);
    }

    private void splitByEnds(Key key, List<Sample> samples, int next) {
        if (next < ENDS.size()) {
            Function<Sample, String> end = ENDS.get(next);
            (variesInARun(samples, end) ? groupBy(samples, end).values() : List.of(samples))
                    .forEach(part -> splitByEnds(key, part, next + 1));
        } else {
            splitBySettings(key, samples);
        }
    }

    /** Where our own commands choose the settings, the settings are not compared. */
    private void splitBySettings(Key key, List<Sample> samples) {
        List<Setting> varying = key.test().operation() == Measurement.Verb.TCP
                ? List.of(STREAMS)
                : hasPerftest ? varyingSettings(samples) : List.of();
        groupBy(samples, sample -> settings(sample, varying)).forEach((settings, part) -> {
            Map<Integer, List<Sample>> byRun = groupBy(part, Sample::run);
            List<Sample> ofLatest = Objects.requireNonNullElse(byRun.remove(latest), List.of());
            matches.add(new Match(
                    key.test(), key.flow(), key.port(), settings, List.copyOf(byRun.values()), List.copyOf(ofLatest)));
        });
    }

    private static List<Setting> varyingSettings(List<Sample> samples) {
        Stream<Setting> ofLinks = samples.stream()
                .flatMap(sample -> sample.link().settings().keySet().stream())
                .distinct()
                .map(Setting::ofLink);
        return Stream.concat(Stream.of(QPS), ofLinks)
                .filter(setting -> variesInARun(samples, setting.value()))
                .toList();
    }

    private static Map<String, String> settings(Sample sample, List<Setting> settings) {
        Map<String, String> values = new TreeMap<>();
        settings.forEach(
                setting -> values.putIfAbsent(setting.label(), setting.value().apply(sample)));
        return values;
    }

    /** Something that can tell two runs of one test apart. */
    private record Setting(String label, Function<Sample, String> value) {
        static Setting ofStreams(String label) {
            return new Setting(
                    label, sample -> String.valueOf(sample.measurement().streams()));
        }

        static Setting ofLink(String name) {
            return new Setting(name, sample -> sample.link().settings().getOrDefault(name, "default"));
        }
    }

    /** The samples are in the order of their runs. */
    private static boolean variesInARun(List<Sample> samples, Function<Sample, String> value) {
        return IntStream.range(1, samples.size())
                .anyMatch(i -> samples.get(i).run() == samples.get(i - 1).run()
                        && !value.apply(samples.get(i)).equals(value.apply(samples.get(i - 1))));
    }

    private static String withoutFirstPort(PortRef end) {
        String name = end.port().orElse("");
        return name.endsWith(":1") ? name.substring(0, name.length() - 2) : name;
    }

    private static <K> Map<K, List<Sample>> groupBy(List<Sample> samples, Function<Sample, K> key) {
        return samples.stream().collect(Groups.by(key));
    }
}
