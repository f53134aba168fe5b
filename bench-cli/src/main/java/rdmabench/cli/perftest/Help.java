package rdmabench.cli.perftest;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgGroupSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import rdmabench.spec.Metric;
import rdmabench.spec.Transport;

/** A command's help, with only the options that apply to it. Scripts search it to learn what is supported. */
public final class Help {
    private static final int WIDTH = 100;
    private static final int OPTION_COLUMN_WIDTH = 32;

    private Help() {}

    static String of(Tool tool) {
        return new CommandLine(model(tool))
                .getUsageMessage(CommandLine.Help.Ansi.OFF)
                .stripTrailing();
    }

    public static CommandSpec model(Tool tool) {
        String name = tool.commandName();
        CommandSpec command = CommandSpec.create().name(name);
        command.usageMessage()
                .synopsisHeading("")
                .customSynopsis(
                        "Usage: " + name + " [OPTION...]" + (tool.isRaw() ? " --server -B MAC       " : "     ")
                                + "   start a server",
                        "       " + name + " [OPTION...]" + (tool.isRaw() ? " --client -B MAC -E MAC" : " HOST")
                                + "   run the test against it")
                .description(tool.summary() + ". Give both ends the same options. Defaults are in parentheses.")
                .sortOptions(false)
                .width(WIDTH)
                .longOptionsMaxWidth(OPTION_COLUMN_WIDTH);
        List<ArgGroupSpec.Builder> groups = new ArrayList<>();
        int order = 0;
        for (Flag flag : Flag.values()) {
            if (Flag.HEADINGS.containsKey(flag)) {
                groups.add(ArgGroupSpec.builder()
                        .heading("%n" + Flag.HEADINGS.get(flag) + ":%n")
                        .validate(false)
                        .order(order));
            }
            if (flag.appliesTo(tool)) {
                groups.getLast()
                        .addArg(option(flag, tool)
                                .description(flag.help(tool))
                                .order(order++)
                                .build());
            }
        }
        groups.forEach(group -> command.addArgGroup(group.build()));
        return command;
    }

    private static OptionSpec.Builder option(Flag flag, Tool tool) {
        Spelling spelling = flag.spelling();
        String label = switch (flag) {
            case CONNECTION ->
                Stream.of(Transport.values())
                        .filter(transport -> transport != Transport.RAW_PACKET && transport.supports(tool.operation()))
                        .map(Transport::name)
                        .collect(Collectors.joining("/", "<", ">"));
            case OUTPUT -> tool.metric() == Metric.LATENCY ? "<latency>" : "<bandwidth/message_rate>";
            case RATE_LIMIT_TYPE -> tool.isRaw() ? "<PP/SW>" : spelling.valueLabel();
            default -> spelling.valueLabel();
        };
        // A third name is a misspelling of perftest's, which is accepted but not listed.
        return new Spelling(spelling.names().stream().limit(2).toList(), label).option();
    }
}
