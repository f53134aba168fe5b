package rdmabench.cli.report;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.cli.HostFacts;
import rdmabench.model.Bandwidth;
import rdmabench.model.Finding;
import rdmabench.model.HostResult;
import rdmabench.model.LinkEnd;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;

/** A run as the tables that the text and the HTML report both show. */
record RunView(SavedRun run) {
    private static final int SHOWN_OF_A_FABRIC = 40;
    private static final int SHOWN_HOSTS = 8;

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
        return Wording.origin(run.document().run());
    }

    List<HeatMap> heatMaps() {
        return HeatMap.suits(run.document()) ? List.of(HeatMap.of(run.document())) : List.of();
    }

    /** A fabric has too many pairs for a section each. */
    private Section slowest() {
        record Result(LinkResult link, Measurement measurement) {}
        List<Result> all = run.document().links().stream()
                .flatMap(link -> link.measurements().stream()
                        .filter(each -> each.purpose() != Measurement.Purpose.INCAST)
                        .map(each -> new Result(link, each)))
                .toList();
        Map<String, String> facts = new LinkedHashMap<>();
        run.document().checks().stream()
                .filter(check -> check.host().isEmpty())
                .forEach(check -> facts.put(check.name(), check.detail()));
        return new Section(
                "The slowest " + Math.min(SHOWN_OF_A_FABRIC, all.size()) + " of " + all.size(),
                facts,
                Stream.concat(Stream.of("Rail"), Wording.HEADINGS.stream()).toList(),
                all.stream()
                        .sorted(Comparator.comparingDouble(result -> result.measurement()
                                        .bandwidth()
                                        .map(Bandwidth::gbps)
                                        .orElse(0.0)
                                / result.measurement().ceilingGbps().orElse(1)))
                        .limit(SHOWN_OF_A_FABRIC)
                        .map(result -> Stream.concat(
                                        Stream.of(result.link().rail().orElse("")),
                                        Wording.row(result.link(), result.measurement()).stream())
                                .toList())
                        .toList());
    }

    /** Of a large fabric, only the first host and those that a finding names. */
    private Stream<HostResult> shownHosts() {
        List<HostResult> hosts = run.document().hosts();
        Set<String> named =
                run.document().findings().stream().map(Finding::host).collect(Collectors.toSet());
        return hosts.stream()
                .filter(host -> hosts.size() <= SHOWN_HOSTS
                        || named.contains(host.name())
                        || host.name().equals(hosts.getFirst().name()))
                .limit(SHOWN_HOSTS);
    }

    List<Section> links() {
        boolean fabric = HeatMap.suits(run.document());
        List<Section> sections = new ArrayList<>(fabric ? List.of(slowest()) : List.of());
        for (LinkResult link : fabric ? List.<LinkResult>of() : run.document().links()) {
            sections.add(new Section(
                    Wording.ends(link),
                    Wording.facts(link),
                    Wording.HEADINGS,
                    link.measurements().stream()
                            .map(each -> Wording.row(link, each))
                            .toList()));
        }
        List<List<String>> events = run.document().events().stream()
                .map(event -> List.of(
                        Instant.ofEpochMilli(event.time().toEpochMilli()).toString(),
                        event.where().toString(),
                        Wording.words(event.kind()),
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
        return shownHosts()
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
