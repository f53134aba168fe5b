package rdmabench.cli;

import rdmabench.model.RunDocument;

/** A command of our own. Its class carries picocli's {@code @Command}, and is listed in {@link Subcommands}. */
public interface Subcommand {
    /**
     * Runs once the options are filled in. An {@code InvalidSpecException} ends it as wrong usage, and a
     * {@code RunException} as a command that could not run, each with its message on standard error.
     *
     * @param document has the version and the command line, for a command that writes a result
     */
    ExitStatus run(Console console, RunDocument.Builder document);
}
