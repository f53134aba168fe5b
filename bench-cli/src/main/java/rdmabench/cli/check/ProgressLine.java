package rdmabench.cli.check;

import java.io.PrintStream;
import rdmabench.campaign.Progress;
import rdmabench.cli.Console;
import rdmabench.os.Resource;
import rdmabench.os.Sysfs;

/** What a command is doing, on one line of standard error that it rewrites. It shows only on a terminal. */
public final class ProgressLine implements Resource {
    private static final String ERASE = "\r\033[K";

    private final Console console;
    private final boolean shown;

    public ProgressLine(Console console) {
        this.console = console;
        this.shown = isTerminal(console.err());
    }

    /** The JDK tells only whether input and output are both terminals. */
    public static boolean isTerminal(PrintStream stream) {
        String descriptor = stream.equals(System.out) ? "1" : stream.equals(System.err) ? "2" : "none";
        return !"dumb".equals(System.getenv("TERM"))
                && Sysfs.HOST.resolve("proc/self/fd/" + descriptor).orElse("").matches("dev/(pts/|tty|console).*");
    }

    public void show(Progress progress) {
        if (shown) {
            console.err().print(ERASE + Console.printable(progress.text()));
            console.err().flush();
        }
    }

    @Override
    public void close() {
        show(Progress.NONE);
    }
}
