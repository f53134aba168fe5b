package rdmabench.cli.report;

import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.cli.FindingText;
import rdmabench.cli.HostFacts;
import rdmabench.model.Bandwidth;
import rdmabench.model.ComparedFigure;
import rdmabench.model.Finding;
import rdmabench.model.HostResult;
import rdmabench.model.LinkEnd;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;
import rdmabench.model.RunEvent;
import rdmabench.model.TestKind;

/** A run as the tables that the text and the HTML report both show. */
record RunView(SavedRun run) {
    private static final int SHOWN_OF_A_FABRIC = 40;
    private static final int SHOWN_HOSTS = 8;

    /** These keep a page small. The CSV report has every measurement. */
    private static final int MOST_LINKS = 500;

    private static final int MOST_ROWS = 5000;
    private static final int MOST_FINDINGS = 500;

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

    /** A finding, and the other ports that it holds for. */
    record FindingGroup(Finding first, String others) {}

    String origin() {
        return Wording.origin(run.document().run());
    }

    List<HeatMap> heatMaps() {
        return HeatMap.suits(run.document()) ? List.of(HeatMap.of(run.document())) : List.of();
    }

    List<FindingGroup> findings() {
        return FindingText.groups(run.document().findings()).stream()
                .limit(MOST_FINDINGS)
                .map(group -> new FindingGroup(
                        group.getFirst(), group.size() == 1 ? "" : FindingText.places(group.subList(1, group.size()))))
                .toList();
    }

    /** What a reader wants before the charts: a row for each rail of a check, or the figures of a comparison. */
    List<Section> overview() {
        List<ComparedFigure> figures = run.document().comparisons();
        return figures.isEmpty()
                ? RailTable.of(run.document()).stream().toList()
                : List.of(new Section(
                        figures.size() > MOST_ROWS ? "The worst " + MOST_ROWS + " of " + figures.size() : "Figures",
                        Map.of(),
                        ComparisonTable.HEADINGS,
                        ComparisonTable.rows(figures, MOST_ROWS)));
    }

    List<Section> links() {
        return Stream.concat(HeatMap.suits(run.document()) ? Stream.of(slowest()) : eachLink(), events())
                .toList();
    }

    private Stream<Section> eachLink() {
        List<Section> sections = new ArrayList<>();
        int shown = 0;
        int all = 0;
        for (LinkResult link : run.document().links()) {
            all += link.measurements().size();
            if (sections.size() < MOST_LINKS && shown < MOST_ROWS) {
                List<List<String>> rows = link.measurements().stream()
                        .limit(MOST_ROWS - shown)
                        .map(each -> Wording.row(link, each))
                        .toList();
                sections.add(new Section(Wording.ends(link), Wording.facts(link), Wording.HEADINGS, rows));
                shown += rows.size();
            }
        }
        if (shown < all) {
            sections.addFirst(slowest());
        }
        return sections.stream();
    }

    /** For a run with too many pairs to give each a section. */
    private Section slowest() {
        record Result(LinkResult link, Measurement measurement) {}
        List<Result> all = run.document().links().stream()
                .flatMap(link -> link.measurements().stream()
                        .filter(each -> each.purpose() != Measurement.Purpose.INCAST)
                        .map(each -> new Result(link, each)))
                .toList();
        // Each result is ranked against the best of its kind, so that small messages do not fill the list.
        Function<Result, Object> kind = result -> List.of(
                TestKind.of(result.measurement()).withoutRetest(),
                result.measurement().sizeBytes(),
                result.link().rail());
        Map<Object, Double> best =
                all.stream().collect(Collectors.toMap(kind, result -> speed(result.measurement()), Math::max));
        record Ranked(Result result, double share) {}
        Map<String, String> facts = new LinkedHashMap<>();
        run.document().checks().stream()
                .filter(check -> check.host().isEmpty())
                .forEach(check -> facts.put(check.name(), check.detail()));
        facts.put("all measurements", "see rdmabench report --format csv");
        return new Section(
                "The slowest " + Math.min(SHOWN_OF_A_FABRIC, all.size()) + " of " + all.size() + " measurements",
                facts,
                Stream.concat(Stream.of("Ports"), Wording.HEADINGS.stream()).toList(),
                all.stream()
                        .map(result -> new Ranked(
                                result, speed(result.measurement()) / best.getOrDefault(kind.apply(result), 1.0)))
                        .sorted(Comparator.comparingDouble(Ranked::share))
                        .limit(SHOWN_OF_A_FABRIC)
                        .map(Ranked::result)
                        .map(result -> Stream.concat(
                                        Stream.of(Wording.rail(result.link())),
                                        Wording.row(result.link(), result.measurement()).stream())
                                .toList())
                        .toList());
    }

    private static double speed(Measurement measurement) {
        return measurement
                .bandwidth()
                .map(Bandwidth::gbps)
                .orElseGet(() -> 1 / measurement.latency().orElseThrow().typicalUs());
    }

    private Stream<Section> events() {
        List<RunEvent> events = run.document().events();
        return events.isEmpty()
                ? Stream.empty()
                : Stream.of(new Section(
                        events.size() > MOST_ROWS
                                ? "The first " + MOST_ROWS + " of " + events.size() + " events"
                                : "Events",
                        Map.of(),
                        List.of("Time", "Where", "Event", "Detail"),
                        events.stream()
                                .limit(MOST_ROWS)
                                .map(event -> List.of(
                                        event.time()
                                                .truncatedTo(ChronoUnit.MILLIS)
                                                .toString(),
                                        event.where().toString(),
                                        Wording.words(event.kind()),
                                        event.detail()))
                                .toList()));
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

    /** Each host, with the ports that were measured, or with all of them if none was. */
    List<Section> hosts() {
        Set<PortRef> used = run.document().links().stream()
                .flatMap(link -> Stream.of(link.a(), link.b()))
                .collect(Collectors.toSet());
        return shownHosts().map(host -> host(host, used)).toList();
    }

    private static Section host(HostResult host, Set<PortRef> used) {
        Map<String, String> facts =
                new LinkedHashMap<>(host.inventory().map(HostFacts::of).orElse(Map.of("inventory", HostFacts.UNKNOWN)));
        List<LinkEnd> ends = host.inventory().stream()
                .flatMap(inventory -> LinkEnd.all(host.name(), inventory).stream())
                .filter(end -> used.isEmpty() || used.contains(PortRef.of(end)))
                .toList();
        Map<String, Map<String, String>> valuesByPort = new LinkedHashMap<>();
        for (LinkEnd end : ends) {
            Map<String, String> own = HostFacts.of(end.adapter(), end.port());
            end.adapter().description().ifPresent(text -> own.put("description", text));
            own.forEach((name, value) -> valuesByPort
                    .computeIfAbsent(name, _ -> new LinkedHashMap<>())
                    .put(end.portName(), value));
        }
        // What all of several ports share is shown once, so that the odd port stands out.
        valuesByPort.forEach((name, values) -> {
            if (ends.size() > 1
                    && values.size() == ends.size()
                    && Set.copyOf(values.values()).size() == 1) {
                facts.put(
                        name + " (all " + ends.size() + " ports)",
                        values.values().iterator().next());
            } else {
                values.forEach((port, value) -> facts.put(port + " " + name, value));
            }
        });
        return new Section(
                host.name(),
                facts,
                List.of("Port", "Counter", "Change"),
                host.counterChanges().stream()
                        .map(change -> List.of(change.port(), change.name(), "+" + change.increase()))
                        .toList());
    }
}
