package rdmabench.cli.compare;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import rdmabench.cli.HostFacts;
import rdmabench.cli.report.Wording;
import rdmabench.model.HostResult;
import rdmabench.model.LinkEnd;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;
import rdmabench.model.RunDocument;

/** What two runs record differently about the ends and the settings of the tests that they share. */
final class SetupDifferences {
    private final Map<PortRef, Map<String, String>> baseFacts;
    private final Map<PortRef, Map<String, String>> newFacts;
    private final Set<List<String>> rows = new LinkedHashSet<>();

    SetupDifferences(RunDocument base, RunDocument latest) {
        baseFacts = facts(base);
        newFacts = facts(latest);
        note(
                "",
                Map.of("program", base.run().program()),
                Map.of("program", latest.run().program()));
    }

    private static Map<PortRef, Map<String, String>> facts(RunDocument run) {
        Map<PortRef, Map<String, String>> all = new HashMap<>();
        for (HostResult host : run.hosts()) {
            for (LinkEnd end : host.inventory()
                    .map(inventory -> LinkEnd.all(host.name(), inventory))
                    .orElse(List.of())) {
                Map<String, String> facts = HostFacts.of(end.inventory());
                facts.putAll(HostFacts.of(end.adapter(), end.port()));
                facts.put("port", end.inventory().hostname() + " " + end.portName());
                all.put(PortRef.of(end), facts);
            }
        }
        return all;
    }

    /** Each as its name, the base's value and the new one. */
    List<List<String>> of(List<Comparison.Pair> pairs) {
        for (Comparison.Pair pair : pairs) {
            LinkResult before = pair.base().link();
            LinkResult after = pair.latest().link();
            note("", before.settings(), after.settings());
            note(
                    after.a() + " ",
                    baseFacts.getOrDefault(before.a(), Map.of()),
                    newFacts.getOrDefault(after.a(), Map.of()));
            note(
                    after.b() + " ",
                    baseFacts.getOrDefault(before.b(), Map.of()),
                    newFacts.getOrDefault(after.b(), Map.of()));
            note(
                    Wording.test(pair.latest().measurement()) + " ",
                    shape(pair.base().measurement()),
                    shape(pair.latest().measurement()));
        }
        return List.copyOf(rows);
    }

    private static Map<String, String> shape(Measurement measurement) {
        return new TreeMap<>(
                Map.of("QPs", String.valueOf(measurement.streams()), "threads", String.valueOf(measurement.threads())));
    }

    private void note(String owner, Map<String, String> before, Map<String, String> after) {
        after.forEach((name, value) -> {
            String earlier = before.getOrDefault(name, value);
            if (!earlier.equals(value)) {
                rows.add(List.of(owner + name, earlier, value));
            }
        });
    }
}
