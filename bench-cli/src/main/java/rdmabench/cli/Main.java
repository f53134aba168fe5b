package rdmabench.cli;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import rdmabench.cli.perftest.PerftestCommand;
import rdmabench.cli.perftest.Tool;

/** Runs the command that the first argument names. The launcher passes the name that it was called by. */
public final class Main {
    private static final int WRONG_USAGE = 2;

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(run(List.of(arguments), Console.standard()));
    }

    /** Returns the exit status. */
    public static int run(List<String> arguments, Console console) {
        String command = arguments.isEmpty() ? "" : arguments.getFirst();
        Optional<Tool> tool = Tool.named(command);
        if (tool.isPresent()) {
            return new PerftestCommand(tool.get(), console).run(arguments.subList(1, arguments.size()));
        }
        if (command.equals("--version") || command.equals("-V")) {
            console.println("rdmabench " + version());
            return 0;
        }
        if (command.equals("--help") || command.equals("-h")) {
            console.println(
                    "Usage: rdmabench COMMAND [OPTION...] [HOST]\nRDMA benchmarks with perftest's options, output and protocol. Each command has its own --help.\n");
            for (Tool each : Tool.values()) {
                console.println(String.format("  %-15s%s", each.commandName(), each.summary()));
            }
            return 0;
        }
        console.error("rdmabench: " + (command.isEmpty() ? "no command given" : "unknown command " + command)
                + "; see rdmabench --help");
        return WRONG_USAGE;
    }

    public static String version() {
        return Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)");
    }
}
