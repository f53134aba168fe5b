package rdmabench.cli;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import rdmabench.cli.check.CheckCommand;
import rdmabench.cli.check.ServeCommand;
import rdmabench.cli.check.SoakCommand;
import rdmabench.cli.compare.CompareCommand;
import rdmabench.cli.doctor.DoctorCommand;
import rdmabench.cli.fabric.FabricCommand;
import rdmabench.cli.perftest.Tool;
import rdmabench.cli.report.ReportCommand;
import rdmabench.model.RunDocument;
import rdmabench.os.RunException;
import rdmabench.spec.InvalidSpecException;

/** Parses and runs the commands that are not perftest's. The perftest commands never load this class. */
public final class Subcommands {
    /** In the order that the help lists them. */
    private static final List<Class<? extends Subcommand>> ALL = List.of(
            CheckCommand.class,
            ServeCommand.class,
            SoakCommand.class,
            FabricCommand.class,
            DoctorCommand.class,
            ReportCommand.class,
            CompareCommand.class);

    private Subcommands() {}

    static int run(List<String> arguments, Console console) {
        String name = arguments.isEmpty() ? "" : arguments.getFirst();
        if (name.equals("--version") || name.equals("-V")) {
            console.println(Main.program());
            return ExitStatus.PASSED.code();
        }
        if (name.equals("help") && arguments.size() > 1) {
            return Main.run(List.of(arguments.get(1), "--help"), console);
        }
        if (List.of("--help", "-h", "help").contains(name)) {
            console.println(help());
            return ExitStatus.PASSED.code();
        }
        for (Class<? extends Subcommand> type : ALL) {
            if (type.getAnnotation(Command.class).name().equals(name)) {
                return run(type, arguments, console).code();
            }
        }
        console.error("rdmabench: " + (name.isEmpty() ? "no command given" : "unknown command " + name)
                + "; see rdmabench --help");
        return ExitStatus.WRONG_USAGE.code();
    }

    private static ExitStatus run(Class<? extends Subcommand> type, List<String> arguments, Console console) {
        String name = "rdmabench " + arguments.getFirst();
        CommandLine parser = parser(type, name);
        try {
            if (parser.parseArgs(arguments.stream().skip(1).toArray(String[]::new))
                    .isUsageHelpRequested()) {
                console.println(
                        parser.getUsageMessage(CommandLine.Help.Ansi.OFF).stripTrailing());
                return ExitStatus.PASSED;
            }
            return parser.<Subcommand>getCommand()
                    .run(
                            console,
                            RunDocument.builder(Main.program(), arguments)
                                    .offering(option ->
                                            parser.getCommandSpec().optionsMap().containsKey(option.flag())));
        } catch (ParameterException | InvalidSpecException e) {
            console.error(name + ": " + e.getMessage() + "; see " + name + " --help");
            return ExitStatus.WRONG_USAGE;
        } catch (RunException e) {
            console.error(name + ": " + e.getMessage());
            return ExitStatus.COULD_NOT_RUN;
        } catch (RuntimeException | OutOfMemoryError e) {
            // The JVM's own status for an uncaught exception is 1, which would read as a bad link.
            console.error(name + ": internal error; please report what follows");
            e.printStackTrace(console.err());
            return ExitStatus.COULD_NOT_RUN;
        }
    }

    private static CommandLine parser(Class<? extends Subcommand> type, String name) {
        CommandLine parser = new CommandLine(type)
                .setCommandName(name)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .setSeparator("=");
        parser.getCommandSpec().usageMessage().sortOptions(false).abbreviateSynopsis(true);
        parser.getCommandSpec()
                .addOption(OptionSpec.builder("-h", "--help")
                        .usageHelp(true)
                        .description("Show this help.")
                        .build());
        return parser;
    }

    /** picocli's model of each command that users are told of, by its name. */
    public static Map<String, CommandLine> models() {
        Map<String, CommandLine> models = new LinkedHashMap<>();
        for (Class<? extends Subcommand> type : ALL) {
            Command command = type.getAnnotation(Command.class);
            if (!command.hidden()) {
                models.put(command.name(), parser(type, command.name()));
            }
        }
        return models;
    }

    private static String help() {
        String row = "\n  %-18s%s";
        StringBuilder text =
                new StringBuilder("Usage: rdmabench COMMAND [OPTION...]\nEach command has its own --help.\n");
        for (Class<? extends Subcommand> type : ALL) {
            Command command = type.getAnnotation(Command.class);
            if (!command.hidden()) {
                text.append(row.formatted(command.name(), command.description()[0]));
            }
        }
        text.append("\n\nWith perftest's options, output and protocol:");
        for (Tool tool : Tool.values()) {
            text.append(row.formatted(tool.commandName(), tool.summary()));
        }
        return text.toString();
    }
}
