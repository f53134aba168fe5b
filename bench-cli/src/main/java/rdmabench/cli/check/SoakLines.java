package rdmabench.cli.check;

import java.util.Locale;
import rdmabench.agent.client.Link;
import rdmabench.cli.Console;
import rdmabench.diagnosis.Figures;
import rdmabench.model.RunEvent;
import rdmabench.soak.Interval;
import rdmabench.soak.Soak;

/** Prints a soak's intervals and events as they come. */
final class SoakLines implements Soak.Listener {
    private static final String ROW = "%10s %14s %14s %12s %16s";

    private final Console console;
    private boolean headed;

    SoakLines(Console console) {
        this.console = console;
    }

    @Override
    public void interval(Link link, Interval interval) {
        if (!headed) {
            headed = true;
            console.println(Console.printable("Out is " + link + ". Rates count verified payload."));
            console.println(ROW.formatted("elapsed", "out, Gb/s", "back, Gb/s", "stall, ms", "worst read, us"));
        }
        long tenths = Math.round(interval.endSeconds() * 10);
        console.println(ROW.formatted(
                String.format(Locale.ROOT, "%d:%02d:%04.1f", tenths / 36_000, tenths / 600 % 60, tenths % 600 / 10.0),
                Figures.of(interval.aToBGbps()),
                Figures.of(interval.bToAGbps()),
                Math.round(interval.longestStallSeconds() * 1e3),
                interval.worstLatencyUs().isPresent()
                        ? Figures.of(interval.worstLatencyUs().getAsDouble())
                        : "-"));
    }

    @Override
    public void event(RunEvent event) {
        console.println(Console.printable(VerdictText.describe(event)));
    }
}
