package rdmabench.cli.fabric;

import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rdmabench.campaign.Progress;
import rdmabench.cli.Console;
import rdmabench.cli.check.ProgressLine;
import rdmabench.os.Deadline;
import rdmabench.os.Resource;

/** Progress on standard error: one line that is rewritten on a terminal, and in a job's log a line for each stage and every few seconds. */
final class FabricProgress implements Consumer<Progress>, Resource {
    private static final Duration LOG_INTERVAL = Duration.ofSeconds(5);

    private final Console console;
    private final ProgressLine line;
    private final boolean terminal;
    private Deadline next = Deadline.NEVER;
    private Progress.@Nullable Stage stage;

    FabricProgress(Console console) {
        this.console = console;
        this.line = new ProgressLine(console);
        this.terminal = ProgressLine.isTerminal(console.err());
    }

    @Override
    public synchronized void accept(Progress progress) {
        line.show(progress);
        if (!terminal && (next.hasPassed() || progress.stage() != stage)) {
            stage = progress.stage();
            console.error(progress.text());
            next = Deadline.after(LOG_INTERVAL);
        }
    }

    @Override
    public void close() {
        line.close();
    }
}
