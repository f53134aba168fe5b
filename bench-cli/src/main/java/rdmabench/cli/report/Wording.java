package rdmabench.cli.report;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import rdmabench.document.Variants;
import rdmabench.model.Flow;
import rdmabench.model.Invocation;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;

/** Measurements in words, the same in every report. */
public final class Wording {
    static final List<String> HEADINGS = List.of("Test", "Direction", "Size", "Result", "Detail");

    private Wording() {}

    /** Such as {@code write bandwidth} or {@code send latency (UD)}. */
    public static String test(Measurement measurement) {
        List<String> notes = new ArrayList<>();
        if (!Set.of(Measurement.Protocol.RC, Measurement.Protocol.TCP).contains(measurement.transport())) {
            notes.add(measurement.transport().name());
        }
        conditions(measurement).ifPresent(notes::add);
        return (measurement.operation() == Measurement.Verb.TCP ? "TCP" : words(measurement.operation()))
                + (measurement.latency().isPresent() ? " latency" : " bandwidth")
                + (notes.isEmpty() ? "" : " (" + String.join(", ", notes) + ")");
    }

    /** What sets a measurement apart from a plain first try, such as {@code GPU memory, retest}. */
    public static Optional<String> conditions(Measurement measurement) {
        return Variants.of(measurement);
    }

    /** Such as {@code port down} for {@code PORT_DOWN}. */
    public static String words(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    public static String direction(LinkResult link, Flow flow) {
        boolean oneHost = link.a().host().equals(link.b().host());
        String a = oneHost ? link.a().port().orElse("client") : link.a().host();
        String b = oneHost ? link.b().port().orElse("server") : link.b().host();
        return switch (flow) {
            case A_TO_B -> a + " -> " + b;
            case B_TO_A -> b + " -> " + a;
            case BOTH -> a + " <-> " + b;
        };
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

    static String result(Measurement measurement) {
        return measurement
                .latency()
                .map(latency -> number(latency.typicalUs()) + " us")
                .orElseGet(() -> number(measurement.bandwidth().orElseThrow().gbps()) + " Gb/s");
    }

    private static String detail(Measurement measurement) {
        StringJoiner text = new StringJoiner(", ");
        measurement.bandwidth().ifPresent(bandwidth -> {
            measurement
                    .ceilingGbps()
                    .ifPresent(ceiling -> text.add(String.format(
                            Locale.ROOT, "%.1f%% of %s", 100 * bandwidth.gbps() / ceiling, number(ceiling))));
            text.add(number(bandwidth.messagesPerSecond() / 1e6) + " M messages/s");
        });
        measurement.latency().ifPresent(latency -> {
            text.add((latency.oneWay() ? "one-way " : "round-trip ")
                    + (latency.percentileUs(50).isPresent() ? "median" : "mean"));
            latency.percentileUs(99).ifPresent(us -> text.add("p99 " + number(us)));
            latency.percentileUs(99.9).ifPresent(us -> text.add("p99.9 " + number(us)));
            latency.percentileUs(100).ifPresent(us -> text.add("max " + number(us)));
        });
        if (measurement.streams() > 1 && measurement.transport() != Measurement.Protocol.TCP) {
            text.add(measurement.streams() + " QPs");
        }
        return text.toString();
    }

    /** What is known of a link beside its measurements. */
    static Map<String, String> facts(LinkResult link) {
        Map<String, String> facts = new LinkedHashMap<>();
        link.ceiling()
                .ifPresent(ceiling -> facts.put(
                        "ceiling",
                        number(ceiling.gbps()) + " Gb/s, from " + ceiling.basis() + " on " + ceiling.host()));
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
            facts.put(
                    "settings",
                    link.settings().entrySet().stream()
                            .map(entry -> entry.getKey() + " " + entry.getValue())
                            .collect(Collectors.joining(", ")));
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
