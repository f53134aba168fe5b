package rdmabench.cli.check;

import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import rdmabench.campaign.Judge;
import rdmabench.campaign.LinkRun;
import rdmabench.cli.Console;
import rdmabench.cli.FindingText;
import rdmabench.cli.TextTable;
import rdmabench.cli.report.Wording;
import rdmabench.diagnosis.BitErrors;
import rdmabench.diagnosis.Figures;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.Latency;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.RunDocument;
import rdmabench.model.RunEvent;
import rdmabench.model.Verdict;

/** A run over one link, on one screen: the verdict, the figures, then the findings. */
public final class VerdictText {
    private static final int SHOWN_EVENTS = 10;

    private VerdictText() {}

    /** The verdict and its reason, in colour on a terminal. */
    public static String headline(RunDocument run, Console console) {
        boolean colour = ProgressLine.isTerminal(console.out()) && System.getenv("NO_COLOR") == null;
        String word = run.verdict().name();
        String paint = run.verdict() == Verdict.PASS ? "\033[1;32m" : "\033[1;31m";
        return (colour ? paint + word + "\033[0m" : word) + ": " + Console.printable(run.summary());
    }

    static String of(RunDocument run, Console console) {
        List<String> parts = new ArrayList<>(List.of(headline(run, console)));
        for (LinkResult link : run.links()) {
            parts.add(Console.printable("Out is " + link.a() + " -> " + link.b()));
            parts.add(Console.printable(link.settings().entrySet().stream()
                    .map(each -> each.getKey() + ": " + each.getValue())
                    .collect(Collectors.joining("; "))));
            link.ceiling()
                    .ifPresent(ceiling -> parts.add(Console.printable(
                            "Expected " + Figures.gbps(ceiling.gbps()) + ", the " + Judge.nameOf(ceiling))));
            if (!link.measurements().isEmpty()) {
                parts.add("\n" + table(link.measurements()));
                link.endurance().ifPresent(endurance -> parts.add(describe(endurance)));
                parts.add(bitErrors(link, run.verdict()));
            }
        }
        run.events().stream().limit(SHOWN_EVENTS).forEach(event -> parts.add(Console.printable(describe(event))));
        if (run.events().size() > SHOWN_EVENTS) {
            parts.add((run.events().size() - SHOWN_EVENTS) + " more events are in the --json document");
        }
        List<Finding> grave = run.findings().stream()
                .filter(finding -> finding.severity() != Finding.Severity.INFO)
                .toList();
        if (!grave.isEmpty()) {
            parts.add("\n" + FindingText.of(grave));
        }
        parts.addAll(notes(run.findings()));
        return String.join("\n", parts);
    }

    private static TextTable table(List<Measurement> measurements) {
        TextTable table = new TextTable().row("bandwidth", "out", "back", "QPs", "threads");
        Map<String, List<Measurement>> rows = measurements.stream()
                .filter(each -> each.bandwidth().isPresent())
                .collect(Collectors.groupingBy(VerdictText::label, LinkedHashMap::new, Collectors.toList()));
        rows.forEach((label, alike) -> table.row(
                label,
                cell(alike, flow -> flow != Flow.B_TO_A),
                cell(alike, flow -> flow == Flow.B_TO_A),
                distinct(alike, Measurement::streams),
                distinct(alike, Measurement::threads)));
        List<Measurement> latencies =
                measurements.stream().filter(each -> each.latency().isPresent()).toList();
        if (!latencies.isEmpty()) {
            table.row("latency, us", "median", "99%", "99.9%", "worst");
        }
        for (Measurement each : latencies) {
            Latency latency = each.latency().orElseThrow();
            List<String> cells =
                    new ArrayList<>(List.of(name(each) + (latency.oneWay() ? ", one-way" : ", round trip")));
            DoubleStream.of(50, 99, 99.9, 100)
                    .forEach(percent ->
                            cells.add(Figures.of(latency.percentileUs(percent).orElseThrow())));
            table.row(cells);
        }
        return table;
    }

    private static String name(Measurement measurement) {
        return "  "
                + (measurement.operation() == Measurement.Verb.FETCH_AND_ADD
                        ? "atomic"
                        : Wording.words(measurement.operation()))
                + Wording.conditions(measurement).map(variant -> ", " + variant).orElse("");
    }

    private static boolean isSmall(Measurement measurement) {
        return measurement.sizeBytes() <= Long.BYTES;
    }

    private static String label(Measurement measurement) {
        return name(measurement)
                + (measurement.flow() == Flow.BOTH ? ", both ways at once" : "")
                + (isSmall(measurement) ? ", " + measurement.sizeBytes() + " bytes" : "");
    }

    private static String cell(List<Measurement> alike, Predicate<Flow> column) {
        return alike.stream()
                .filter(each -> column.test(each.flow()))
                .findFirst()
                .map(each -> isSmall(each)
                        ? Figures.of(each.bandwidth().orElseThrow().messagesPerSecond() / 1e6) + " M/s"
                        : Figures.gbps(each.bandwidth().orElseThrow().gbps())
                                + (each.flow() == Flow.BOTH ? " in all" : ""))
                .orElse("");
    }

    private static String distinct(List<Measurement> alike, Function<Measurement, Integer> count) {
        return alike.stream().map(count).distinct().map(String::valueOf).collect(Collectors.joining(", "));
    }

    private static String describe(LinkResult.Endurance soak) {
        return "Worst interval " + Figures.gbps(soak.worstIntervalGbps()) + "; longest stall "
                + Math.round(soak.longestStallSeconds() * 1e3) + " ms; " + Figures.of(soak.verifiedBytes() / 1e9)
                + " GB verified; " + soak.reconnections() + " reconnections";
    }

    private static String bitErrors(LinkResult link, Verdict verdict) {
        if (link.bitErrorRate().isPresent()) {
            return String.format(
                    Locale.ROOT,
                    "Bit error rate under %.1e, with 95%% confidence",
                    link.bitErrorRate().getAsDouble());
        }
        OptionalDouble supported = BitErrors.boundAfter(Math.min(
                LinkRun.payloadBytes(link.measurements(), Flow.A_TO_B),
                LinkRun.payloadBytes(link.measurements(), Flow.B_TO_A)));
        return "Bit error rate unknown"
                + (verdict == Verdict.PASS && supported.isPresent()
                        ? String.format(
                                Locale.ROOT,
                                "; with a cable's error counters at rest, these bits would support %.1e",
                                supported.getAsDouble())
                        : "");
    }

    static String describe(RunEvent event) {
        return event.time().truncatedTo(ChronoUnit.MILLIS) + " " + event.where() + ": " + Wording.words(event.kind())
                + (event.detail().isEmpty() ? "" : ": " + event.detail());
    }

    /** What is only worth knowing takes one line for both ends. */
    public static List<String> notes(List<Finding> findings) {
        Map<String, List<String>> places = findings.stream()
                .filter(finding -> finding.severity() == Finding.Severity.INFO)
                .collect(Collectors.groupingBy(
                        Finding::summary, LinkedHashMap::new, Collectors.mapping(Finding::place, Collectors.toList())));
        return places.entrySet().stream()
                .map(note -> Console.printable("INFO  " + String.join(" and ", note.getValue()) + ": " + note.getKey()))
                .toList();
    }
}
