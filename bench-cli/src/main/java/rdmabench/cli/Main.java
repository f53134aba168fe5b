package rdmabench.cli;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import rdmabench.cli.perftest.PerftestCommand;
import rdmabench.cli.perftest.Tool;

/** Runs the command that the first argument names. The launcher passes the name that it was called by. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        int status = run(List.of(arguments), Console.standard());
        // System.exit first sets up a logger, which takes 5 ms. Every other thread is a daemon.
        if (status != 0) {
            System.exit(status);
        }
    }

    /** Returns the exit status. */
    public static int run(List<String> arguments, Console console) {
        Optional<Tool> tool = Tool.named(arguments.isEmpty() ? "" : arguments.getFirst());
        return tool.isPresent()
                ? new PerftestCommand(tool.get(), console).run(arguments.subList(1, arguments.size()))
                : Subcommands.run(arguments, console);
    }

    public static String version() {
        return Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)");
    }

    public static String program() {
        return "rdmabench " + version();
    }
}
