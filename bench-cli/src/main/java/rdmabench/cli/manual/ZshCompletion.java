package rdmabench.cli.manual;

import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** A completion function for zsh. zsh cannot autoload picocli's bash script. */
final class ZshCompletion {
    private ZshCompletion() {}

    static String of(CommandSpec root) {
        StringBuilder commands = new StringBuilder();
        StringBuilder cases = new StringBuilder();
        root.subcommands().forEach((name, parser) -> {
            CommandSpec command = parser.getCommandSpec();
            commands.append("\n    ")
                    .append(quoted(name + ":"
                            + Manuals.paragraph(command.usageMessage().description())));
            cases.append("  ").append(name).append(") _arguments -s");
            for (OptionSpec option : command.options()) {
                for (String each : option.hidden() ? new String[0] : option.names()) {
                    cases.append(" \\\n    ").append(quoted(specification(each, option)));
                }
            }
            cases.append(" '*:host or file:{_hosts; _files}' ;;\n");
        });
        return """
                #compdef rdmabench
                if ((CURRENT == 2)); then
                  local -a names=(%s)
                  _describe command names
                  return
                fi
                shift words
                ((CURRENT--))
                case $words[1] in
                %sesac
                """.formatted(commands, cases);
    }

    private static String specification(String name, OptionSpec option) {
        String help = "[" + Manuals.paragraph(option.description()).replaceAll("[\\[\\]\\\\]", "\\\\$0") + "]";
        if (option.arity().max() == 0) {
            return name + help;
        }
        return name + (name.startsWith("--") ? "=" : "+") + help + ":"
                + option.paramLabel().replace(":", "\\:") + ":"
                + (option.paramLabel().equals("FILE") ? "_files" : " ");
    }

    private static String quoted(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }
}
