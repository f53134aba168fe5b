package rdmabench.cli.manual;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import rdmabench.cli.Main;

/** A command's page, in roff. */
final class ManPage {
    private final List<String> lines = new ArrayList<>();

    private ManPage() {}

    static String of(CommandSpec command) {
        ManPage page = new ManPage();
        String name = command.qualifiedName("-");
        String description = Manuals.paragraph(command.usageMessage().description());
        page.lines.add(".TH " + name.toUpperCase(Locale.ROOT) + " 1 \"\" \"" + Main.program() + "\"");
        page.section("NAME", name + " - " + description.split("\\. ", 2)[0]);
        page.section(
                "SYNOPSIS",
                command.qualifiedName(" ") + (command.subcommands().isEmpty() ? "" : " COMMAND") + " [OPTION...]"
                        + command.positionalParameters().stream()
                                .map(each ->
                                        " " + (each.required() ? each.paramLabel() : "[" + each.paramLabel() + "]"))
                                .collect(Collectors.joining()));
        page.section(
                "DESCRIPTION",
                description + " " + Manuals.paragraph(command.usageMessage().footer()));
        page.lines.add(".SH OPTIONS");
        command.args().stream()
                .filter(each -> !each.hidden())
                .forEach(each -> page.item(label(each), each.description()));
        if (command.subcommands().isEmpty()) {
            page.section("SEE ALSO", "rdmabench(1)");
        } else {
            page.lines.add(".SH COMMANDS");
            command.subcommands()
                    .forEach((each, parser) -> page.item(
                            name + "-" + each + "(1)",
                            parser.getCommandSpec().usageMessage().description()));
        }
        return String.join("\n", page.lines) + "\n";
    }

    private static String label(ArgSpec argument) {
        if (argument instanceof OptionSpec option) {
            return String.join(", ", option.names()) + (option.arity().max() > 0 ? "=" + option.paramLabel() : "");
        }
        return argument.paramLabel();
    }

    private void section(String title, String text) {
        lines.addAll(List.of(".SH " + title, escaped(text)));
    }

    private void item(String label, String... description) {
        lines.addAll(List.of(".TP", "\\fB" + escaped(label) + "\\fR", escaped(Manuals.paragraph(description))));
    }

    private static String escaped(String text) {
        return text.strip().replace("\\", "\\e").replace("-", "\\-").replaceFirst("^[.']", "\\\\&$0");
    }
}
