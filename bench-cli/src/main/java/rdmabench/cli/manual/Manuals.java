package rdmabench.cli.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import rdmabench.cli.Subcommands;
import rdmabench.cli.perftest.Help;
import rdmabench.cli.perftest.Tool;

/** Writes the man pages and the completion scripts under the {@code share} folder that it is given. */
public final class Manuals {
    private Manuals() {}

    public static void main(String[] folder) throws IOException {
        Path share = Path.of(folder[0]);
        CommandSpec root = CommandSpec.create().name("rdmabench").mixinStandardHelpOptions(true);
        root.usageMessage().description("Measure InfiniBand and RoCE links, and say whether they are good.");
        Subcommands.models().forEach((name, model) -> root.addSubcommand(name, model));
        for (Tool tool : Tool.values()) {
            root.addSubcommand(tool.commandName(), Help.model(tool));
        }
        write(share.resolve("man/man1/rdmabench.1"), ManPage.of(root));
        root.subcommands()
                .forEach((name, command) -> write(
                        share.resolve("man/man1/rdmabench-" + name + ".1"), ManPage.of(command.getCommandSpec())));
        write(
                share.resolve("bash-completion/completions/rdmabench"),
                AutoComplete.bash("rdmabench", new CommandLine(root)));
        write(share.resolve("zsh/vendor-completions/_rdmabench"), ZshCompletion.of(root));
    }

    /** An option's or a command's description, as one paragraph. */
    static String paragraph(String... lines) {
        return String.join(" ", lines).replace("%n", " ").replace("%%", "%").strip();
    }

    private static void write(Path file, String text) {
        try {
            Files.createDirectories(file.getParent());
            Files.writeString(file, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
