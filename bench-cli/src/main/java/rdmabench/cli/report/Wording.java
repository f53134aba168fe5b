package rdmabench.cli.report;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.document.Variants;
import rdmabench.model.Bandwidth;
import rdmabench.model.ComparedFigure;
import rdmabench.model.Flow;
import rdmabench.model.Invocation;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.TestKind;

/** Measurements in words, the same in every report. */
public final class Wording {
    static final List<String> HEADINGS = List.of("Test", "Direction", "Size", "Result", "Detail");

    /** Smaller messages are shown as a message rate, because the link does not limit them. */
    private static final int SMALL_BYTES = 1024;

    private Wording() {}

    /** Such as {@code write bandwidth} or {@code send latency (UD)}. */
    public static String test(Measurement measurement) {
        return test(TestKind.of(measurement), conditions(measurement));
    }

    public static String test(TestKind test) {
        return test(test, Variants.of(test.memory(), test.purpose()));
    }

    private static String test(TestKind test, Optional<String> conditions) {
        return operation(test) + " " + words(test.metric()) + notes(test, conditions);
    }

    /** Such as {@code send (UD)}, for a chart whose title gives the metric. */
    static String series(Measurement measurement) {
        TestKind test = TestKind.of(measurement);
        return operation(test) + notes(test, conditions(measurement));
    }

    private static String operation(TestKind test) {
        return test.operation() == Measurement.Verb.TCP ? "TCP" : words(test.operation());
    }

    private static String notes(TestKind test, Optional<String> conditions) {
        List<String> notes = new ArrayList<>();
        switch (test.transport()) {
            case RC, TCP -> {}
            case RAW_PACKET -> notes.add("raw Ethernet");
            default -> notes.add(test.transport().name());
        }
        conditions.ifPresent(notes::add);
        return notes.isEmpty() ? "" : " (" + String.join(", ", notes) + ")";
    }

    /** What sets a measurement apart from a plain first try, such as {@code GPU memory, retest}. */
    public static Optional<String> conditions(Measurement measurement) {
        return Variants.of(measurement);
    }

    /** Such as {@code port down} for {@code PORT_DOWN}. */
    public static String words(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    /** By the hosts, or by the ports where both are on one host. */
    public static String direction(LinkResult link, Flow flow) {
        return link.a().host().equals(link.b().host())
                ? arrow(link.a().port().orElse("client"), link.b().port().orElse("server"), flow)
                : hosts(link, flow);
    }

    static String hosts(LinkResult link, Flow flow) {
        return link.a().host().equals(link.b().host())
                ? arrow("first port", "second port", flow)
                : arrow(link.a().host(), link.b().host(), flow);
    }

    private static String arrow(String a, String b, Flow flow) {
        return switch (flow) {
            case A_TO_B -> a + " -> " + b;
            case B_TO_A -> b + " -> " + a;
            case BOTH -> a + " <-> " + b;
        };
    }

    /** The ports' name, or both names if they differ. */
    static String rail(LinkResult link) {
        return Stream.of(link.a(), link.b())
                .flatMap(end -> end.port().stream())
                .distinct()
                .collect(Collectors.joining(" <-> "));
    }

    public static String ends(LinkResult link) {
        return link.a() + " <-> " + link.b();
    }

    public static String size(long bytes) {
        if (bytes >= 1 << 20 && bytes % (1 << 20) == 0) {
            return (bytes >> 20) + " MiB";
        }
        return bytes >= 1 << 10 && bytes % (1 << 10) == 0 ? (bytes >> 10) + " KiB" : bytes + " B";
    }

    /** Two decimals, or three digits of a figure under 1. */
    public static String number(double value) {
        return String.format(Locale.ROOT, value > 0 && value < 1 ? "%.3g" : "%.2f", value);
    }

    static List<String> row(LinkResult link, Measurement measurement) {
        return List.of(
                test(measurement),
                direction(link, measurement.flow()),
                size(measurement.sizeBytes()),
                result(measurement),
                detail(measurement));
    }

    /** The unit that people judge this measurement in. */
    public static ComparedFigure.Unit unit(Measurement measurement) {
        if (measurement.latency().isPresent()) {
            return ComparedFigure.Unit.US;
        }
        return measurement.sizeBytes() < SMALL_BYTES
                ? ComparedFigure.Unit.MESSAGES_PER_SECOND
                : ComparedFigure.Unit.GBPS;
    }

    static String amount(double value, ComparedFigure.Unit unit) {
        return switch (unit) {
            case GBPS -> number(value) + " Gb/s";
            case MESSAGES_PER_SECOND -> number(value / 1e6) + " M messages/s";
            case US -> number(value) + " us";
        };
    }

    static String result(Measurement measurement) {
        ComparedFigure.Unit unit = unit(measurement);
        return amount(
                switch (unit) {
                    case GBPS -> measurement.bandwidth().orElseThrow().gbps();
                    case MESSAGES_PER_SECOND ->
                        measurement.bandwidth().orElseThrow().messagesPerSecond();
                    case US -> measurement.latency().orElseThrow().typicalUs();
                },
                unit);
    }

    private static Optional<String> range(List<Double> samples, double factor) {
        return samples.size() < 2
                ? Optional.empty()
                : Optional.of("samples " + number(Collections.min(samples) * factor) + " to "
                        + number(Collections.max(samples) * factor));
    }

    static String settings(Map<String, String> settings) {
        return settings.entrySet().stream()
                .map(entry -> entry.getKey() + " " + entry.getValue())
                .collect(Collectors.joining(", "));
    }

    private static String detail(Measurement measurement) {
        StringJoiner text = new StringJoiner(", ");
        measurement.bandwidth().ifPresent(bandwidth -> {
            measurement
                    .ceilingGbps()
                    .ifPresent(ceiling -> text.add(String.format(
                            Locale.ROOT, "%.1f%% of %s", 100 * bandwidth.gbps() / ceiling, number(ceiling))));
            boolean small = unit(measurement) == ComparedFigure.Unit.MESSAGES_PER_SECOND;
            range(bandwidth.samplesGbps(), small ? 1 / Bandwidth.gbps(1e6, measurement.sizeBytes()) : 1)
                    .ifPresent(text::add);
            text.add(
                    small
                            ? amount(bandwidth.gbps(), ComparedFigure.Unit.GBPS)
                            : amount(bandwidth.messagesPerSecond(), ComparedFigure.Unit.MESSAGES_PER_SECOND));
        });
        measurement.latency().ifPresent(latency -> {
            text.add((latency.oneWay() ? "one-way " : "round-trip ")
                    + (latency.percentileUs(50).isPresent() ? "median" : "mean"));
            latency.percentileUs(99).ifPresent(us -> text.add("p99 " + number(us)));
            latency.percentileUs(99.9).ifPresent(us -> text.add("p99.9 " + number(us)));
            latency.percentileUs(100).ifPresent(us -> text.add("max " + number(us)));
            range(latency.sampleMediansUs(), 1).ifPresent(text::add);
        });
        if (measurement.streams() > 1 && measurement.transport() != Measurement.Protocol.TCP) {
            text.add(measurement.streams() + " QPs");
        }
        measurement
                .limit()
                .filter(limit -> limit != Measurement.Limit.LINK)
                .ifPresent(limit -> text.add(
                        limit == Measurement.Limit.HOST_CPU ? "limited by the CPU" : "limited by outstanding reads"));
        return text.toString();
    }

    /** What is known of a link beside its measurements. */
    static Map<String, String> facts(LinkResult link) {
        Map<String, String> facts = new LinkedHashMap<>();
        link.ceiling()
                .ifPresent(ceiling -> facts.put(
                        "ceiling",
                        number(ceiling.gbps()) + " Gb/s, from " + ceiling.basis() + " on " + ceiling.host()));
        link.failures().forEach(failure -> facts.put("failed " + direction(link, failure.flow()), failure.code()));
        link.bitErrorRate()
                .ifPresent(rate -> facts.put(
                        "bit error rate", String.format(Locale.ROOT, "under %.1e, with 95%% confidence", rate)));
        link.endurance().ifPresent(soak -> {
            facts.put("worst interval", number(soak.worstIntervalGbps()) + " Gb/s");
            facts.put("longest stall", number(soak.longestStallSeconds() * 1e3) + " ms");
            facts.put("verified", number(soak.verifiedBytes() / 1e9) + " GB");
            facts.put("reconnections", String.valueOf(soak.reconnections()));
            if (soak.omittedEvents() > 0) {
                facts.put("events left out", String.valueOf(soak.omittedEvents()));
            }
        });
        if (!link.settings().isEmpty()) {
            facts.put("settings", settings(link.settings()));
        }
        return facts;
    }

    /** The command, the program and the time. */
    static String origin(Invocation run) {
        StringJoiner text = new StringJoiner(", ");
        if (!run.command().isEmpty()) {
            text.add(String.join(" ", run.command()));
        }
        text.add(run.program());
        run.started()
                .ifPresent(time ->
                        text.add(Instant.ofEpochSecond(time.getEpochSecond()).toString()));
        run.seconds().ifPresent(seconds -> text.add(number(seconds) + " s"));
        return text + (run.interrupted() ? ", interrupted" : "");
    }
}
