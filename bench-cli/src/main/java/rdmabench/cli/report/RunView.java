package rdmabench.cli.report;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.cli.HostFacts;
import rdmabench.document.LinkResult;
import rdmabench.document.PortRef;
import rdmabench.host.LinkEnd;

/** A run as the tables that the text and the HTML report both show. */
record RunView(SavedRun run) {
    /** Named facts, then rows under headings. Either part may be empty. */
    record Section(String title, List<List<String>> facts, List<String> headings, List<List<String>> rows) {
        Section(String title, Map<String, String> facts, List<String> headings, List<List<String>> rows) {
            this(
                    title,
                    facts.entrySet().stream()
                            .map(entry -> List.of(entry.getKey(), entry.getValue()))
                            .toList(),
                    rows.isEmpty() ? List.of() : headings,
                    rows);
        }

        boolean hasRows() {
            return !rows.isEmpty();
        }
    }

    String origin() {
        return Figures.origin(run.document().run());
    }

    List<Section> links() {
        List<Section> sections = new ArrayList<>();
        for (LinkResult link : run.document().links()) {
            sections.add(new Section(
                    Figures.ends(link),
                    Figures.facts(link),
                    Figures.HEADINGS,
                    link.measurements().stream()
                            .map(each -> Figures.row(link, each))
                            .toList()));
        }
        List<List<String>> events = run.document().events().stream()
                .map(event -> List.of(
                        Instant.ofEpochMilli(event.time().toEpochMilli()).toString(),
                        event.where().toString(),
                        event.kind().replace('_', ' '),
                        event.detail()))
                .toList();
        if (!events.isEmpty()) {
            sections.add(new Section("Events", Map.of(), List.of("Time", "Where", "Event", "Detail"), events));
        }
        return sections;
    }

    /** Each host, with the ports that were measured, or with all of them if none was. */
    List<Section> hosts() {
        Set<PortRef> used = run.document().links().stream()
                .flatMap(link -> Stream.of(link.a(), link.b()))
                .collect(Collectors.toSet());
        return run.document().hosts().stream()
                .map(host -> {
                    Map<String, String> facts = new LinkedHashMap<>(
                            host.inventory().map(HostFacts::of).orElse(Map.of("inventory", HostFacts.UNKNOWN)));
                    for (LinkEnd end : host.inventory()
                            .map(inventory -> LinkEnd.all(host.name(), inventory))
                            .orElse(List.of())) {
                        if (used.isEmpty() || used.contains(PortRef.of(end))) {
                            HostFacts.of(end.adapter(), end.port())
                                    .forEach((name, value) -> facts.put(end.portName() + " " + name, value));
                            end.adapter()
                                    .description()
                                    .ifPresent(text -> facts.put(end.portName() + " description", text));
                        }
                    }
                    return new Section(
                            host.name(),
                            facts,
                            List.of("Port", "Counter", "Change"),
                            host.counterChanges().stream()
                                    .map(change -> List.of(change.port(), change.name(), "+" + change.increase()))
                                    .toList());
                })
                .toList();
    }
}
