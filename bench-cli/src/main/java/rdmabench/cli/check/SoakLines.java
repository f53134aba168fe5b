package rdmabench.cli.check;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import rdmabench.agent.client.Link;
import rdmabench.cli.Console;
import rdmabench.diagnosis.Figures;
import rdmabench.model.PortRef;
import rdmabench.model.RunEvent;
import rdmabench.soak.Interval;
import rdmabench.soak.Soak;

/** Prints a soak's intervals and events as they come. */
final class SoakLines implements Soak.Listener {
    private static final int NARROWEST_COLUMN = 9;

    private final Console console;
    private List<String> columns = List.of();

    SoakLines(Console console) {
        this.console = console;
    }

    @Override
    public void started(List<Link> links) {
        String a = name(links, Link::a);
        String b = name(links, Link::b);
        columns = List.of("elapsed", a + " -> " + b, b + " -> " + a, "verified", "stall, ms", "worst read, us");
        console.println(
                "Rates are Gb/s of payload" + (links.size() > 1 ? ", summed over " + links.size() + " links" : "")
                        + ". \"verified\" is the part of both directions that is compared byte by byte.");
        printRow(columns, "");
    }

    /** The host's name, or the ports' names if both ends are on one host. */
    private static String name(List<Link> links, Function<Link, Link.End> end) {
        Link first = links.getFirst();
        return first.a().info().host().equals(first.b().info().host())
                ? links.stream().map(link -> end.apply(link).info().portName()).collect(Collectors.joining(","))
                : end.apply(first).info().host();
    }

    @Override
    public void interval(Interval interval) {
        long tenths = Math.round(interval.endSeconds() * 10);
        printRow(
                List.of(
                        String.format(
                                Locale.ROOT, "%d:%02d:%04.1f", tenths / 36_000, tenths / 600 % 60, tenths % 600 / 10.0),
                        Figures.of(interval.aToBGbps()),
                        Figures.of(interval.bToAGbps()),
                        Figures.of(interval.verifiedGbps()),
                        String.valueOf(Math.round(interval.longestStallSeconds() * 1e3)),
                        interval.worstLatencyUs().isPresent()
                                ? Figures.of(interval.worstLatencyUs().getAsDouble())
                                : "-"),
                note(interval));
    }

    private static String note(Interval interval) {
        if (interval.slowSenders().isEmpty()) {
            return interval.limitedByHost() ? "  not judged: the host could not keep the link full" : "";
        }
        return interval.slowSenders().stream()
                .map(PortRef::toString)
                .collect(Collectors.joining(", ", "  slow from ", ""));
    }

    private void printRow(List<String> cells, String note) {
        StringBuilder row = new StringBuilder();
        for (int i = 0; i < cells.size(); i++) {
            int width = Math.max(NARROWEST_COLUMN, columns.get(i).length()) + 2;
            row.repeat(' ', Math.max(1, width - cells.get(i).length())).append(cells.get(i));
        }
        console.println(Console.printable(row + note));
    }

    @Override
    public void event(RunEvent event) {
        console.println(Console.printable(VerdictText.describe(event)));
    }
}
