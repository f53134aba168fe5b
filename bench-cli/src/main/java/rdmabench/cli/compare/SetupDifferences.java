package rdmabench.cli.compare;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import rdmabench.cli.HostFacts;
import rdmabench.cli.report.Wording;
import rdmabench.model.LinkEnd;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;
import rdmabench.model.RunDocument;

/** What the baselines and the new run record differently about the ports and settings of the tests that they share. */
final class SetupDifferences {
    private static final int MOST_OWNERS = 2;
    private static final int MOST_ROWS = 40;

    private record Difference(String name, String base, String latest) {}

    private record Ports(int baseline, PortRef base, PortRef latest) {}

    private final List<Map<PortRef, LinkEnd>> ends;
    private final Set<Ports> compared = new HashSet<>();

    /** The ports or tests that each difference holds for. */
    private final Map<Difference, Set<String>> owners = new LinkedHashMap<>();

    private SetupDifferences(List<RunDocument> runs) {
        ends = runs.stream().map(SetupDifferences::ends).toList();
    }

    /** Each difference as its name, the baseline's value and the new one. The last run is the new one. */
    static List<List<String>> of(List<RunDocument> runs, List<Match> matches) {
        SetupDifferences differences = new SetupDifferences(runs);
        String program = runs.getLast().run().program();
        runs.forEach(run -> differences.note("", Map.of("program", run.run().program()), Map.of("program", program)));
        for (Match match : matches) {
            if (!match.latest().isEmpty()) {
                match.baselines().forEach(base -> differences.note(match, base.getFirst()));
            }
        }
        return differences.rows();
    }

    /** Every port whose host gave an inventory. */
    static Map<PortRef, LinkEnd> ends(RunDocument run) {
        return run.hosts().stream()
                .flatMap(host -> host.inventory().stream().flatMap(each -> LinkEnd.all(host.name(), each).stream()))
                .collect(Collectors.toMap(PortRef::of, end -> end, (first, _) -> first));
    }

    private void note(Match match, Sample base) {
        Sample latest = match.latest().getFirst();
        note("", base.link().settings(), latest.link().settings());
        if (match.port().isPresent()) {
            note(new Ports(base.run(), match.port().get(), match.port().get()));
        } else {
            note(new Ports(base.run(), base.link().a(), latest.link().a()));
            note(new Ports(base.run(), base.link().b(), latest.link().b()));
        }
        Map<String, String> before = shape(base.measurement());
        Map<String, String> after = shape(latest.measurement());
        if (!before.equals(after)) {
            note(Wording.test(match.test()), before, after);
        }
    }

    private void note(Ports ports) {
        LinkEnd before = ends.get(ports.baseline()).get(ports.base());
        LinkEnd after = ends.getLast().get(ports.latest());
        if (before != null && after != null && compared.add(ports)) {
            note(ports.latest().toString(), facts(before), facts(after));
        }
    }

    private static Map<String, String> facts(LinkEnd end) {
        Map<String, String> facts = HostFacts.of(end.inventory());
        facts.putAll(HostFacts.of(end.adapter(), end.port()));
        facts.put("port", end.inventory().hostname() + " " + end.portName());
        return facts;
    }

    private static Map<String, String> shape(Measurement measurement) {
        return new TreeMap<>(Map.of(
                "QPs", String.valueOf(measurement.streams()),
                "size", Wording.size(measurement.sizeBytes()),
                "threads", String.valueOf(measurement.threads())));
    }

    private void note(String owner, Map<String, String> before, Map<String, String> after) {
        after.forEach((name, value) -> {
            String earlier = before.getOrDefault(name, value);
            if (!earlier.equals(value)) {
                owners.computeIfAbsent(new Difference(name, earlier, value), _ -> new LinkedHashSet<>())
                        .add(owner);
            }
        });
    }

    private List<List<String>> rows() {
        List<List<String>> rows = new ArrayList<>();
        owners.entrySet().stream().limit(MOST_ROWS).forEach(entry -> {
            Set<String> all = entry.getValue();
            String where = all.stream().limit(MOST_OWNERS).collect(Collectors.joining(", "))
                    + (all.size() > MOST_OWNERS ? " and " + (all.size() - MOST_OWNERS) + " more" : "");
            rows.add(List.of(
                    entry.getKey().name(), entry.getKey().base(), entry.getKey().latest(), where));
        });
        if (owners.size() > MOST_ROWS) {
            rows.add(List.of("and " + (owners.size() - MOST_ROWS) + " more"));
        }
        return rows;
    }
}
