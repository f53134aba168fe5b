package rdmabench.model;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * What was run, and when.
 *
 * @param program its name and version, such as {@code rdmabench 0.1.0}
 * @param command the command's name, such as {@code check} or {@code ib_write_bw}, then its arguments
 * @param started empty for a run that was read from perftest's text
 * @param interrupted whether a signal ended it early
 */
public record Invocation(
        String program, List<String> command, Optional<Instant> started, OptionalDouble seconds, boolean interrupted) {
    /** The command's name, or else the program's. */
    public String name() {
        return command.isEmpty() ? program : command.getFirst();
    }
}
