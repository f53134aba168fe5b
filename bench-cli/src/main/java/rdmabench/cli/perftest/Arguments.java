package rdmabench.cli.perftest;

import static rdmabench.spec.InvalidSpecException.require;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import rdmabench.spec.InvalidSpecException;

/** A parsed command line. picocli's model is built from the flag tables, which starts faster than annotations do. */
final class Arguments {
    private final Tool tool;
    private final Map<Flag, String> values = new EnumMap<>(Flag.class);
    private final Set<String> harmless = new HashSet<>();
    private final List<String> hosts;

    private Arguments(Tool tool, List<String> hosts) {
        this.tool = tool;
        this.hosts = hosts;
    }

    /** Reads the command line as GNU getopt would. */
    static Arguments parse(Tool tool, List<String> words) {
        CommandSpec command = CommandSpec.create().name(tool.commandName()).interpolateVariables(false);
        for (Flag flag : Flag.values()) {
            command.addOption(flag.spelling().option().userObject(flag).build());
        }
        for (InertFlag group : InertFlag.values()) {
            for (Spelling spelling : group.spellings()) {
                command.addOption(spelling.option().userObject(group).build());
            }
        }
        command.addPositional(
                PositionalParamSpec.builder().type(String[].class).arity("0..*").build());
        CommandLine.ParseResult parsed;
        try {
            parsed = new CommandLine(command)
                    .setOverwrittenOptionsAllowed(true)
                    .setExpandAtFiles(false)
                    .parseArgs(withFullNames(words, command.optionsMap()));
        } catch (CommandLine.ParameterException e) {
            throw new InvalidSpecException(String.valueOf(e.getMessage()).replace("Error: ", "") + "; see --help");
        }
        Arguments arguments = new Arguments(
                tool,
                parsed.hasMatchedPositional(0) ? parsed.matchedPositional(0).stringValues() : List.of());
        for (OptionSpec option : parsed.matchedOptions()) {
            arguments.take(option);
        }
        require(arguments.hosts.size() <= 1, "give one host at most, not " + String.join(" and ", arguments.hosts));
        require(!arguments.hosts.contains(""), "the host's name is empty");
        return arguments;
    }

    /**
     * Expands abbreviated options as getopt does. picocli abbreviates each word separately, and not with an attached
     * value.
     */
    private static String[] withFullNames(List<String> words, Map<String, OptionSpec> options) {
        String[] full = words.toArray(new String[0]);
        for (int i = 0; i < full.length && !full[i].equals("--"); i++) {
            String name = full[i].split("=", 2)[0];
            if (name.startsWith("--") && !options.containsKey(name)) {
                full[i] = complete(name, options) + full[i].substring(name.length());
            }
        }
        return full;
    }

    private static String complete(String prefix, Map<String, OptionSpec> options) {
        Set<String> names = new TreeSet<>();
        for (Map.Entry<String, OptionSpec> option : options.entrySet()) {
            if (option.getKey().startsWith(prefix)) {
                names.add(option.getValue().longestName());
            }
        }
        require(!names.isEmpty(), "unknown option " + prefix + "; see --help");
        require(names.size() == 1, prefix + " could be " + String.join(" or ", names));
        return names.iterator().next();
    }

    private void take(OptionSpec option) {
        String value = String.valueOf(option.<Object>getValue());
        if (option.userObject() instanceof Flag flag) {
            // perftest lets every test take the hop limit's default value.
            require(flag.isAcceptedBy(tool) || (flag == Flag.HOP_LIMIT && value.equals("64")), flag.refusalBy(tool));
            values.put(flag, value);
        } else {
            ((InertFlag) option.userObject()).accept(option.longestName());
            harmless.add(option.longestName());
        }
    }

    Tool tool() {
        return tool;
    }

    Optional<String> host() {
        return hosts.isEmpty() ? Optional.empty() : Optional.of(hosts.getFirst());
    }

    boolean has(Flag flag) {
        return values.containsKey(flag);
    }

    boolean hasHarmless(String longName) {
        return harmless.contains(longName);
    }

    Optional<String> text(Flag flag) {
        return Optional.ofNullable(values.get(flag));
    }

    /** The value as {@code reader} takes it. A reader refuses with an {@link IllegalArgumentException} or by overflow. */
    <T> Optional<T> read(Flag flag, String expected, Function<String, T> reader) {
        String text = values.get(flag);
        try {
            return text == null ? Optional.empty() : Optional.of(reader.apply(text));
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new InvalidSpecException(flag.longName() + " must be " + expected + ", not '" + text + "'");
        }
    }

    Optional<Path> path(Flag flag) {
        return read(flag, "a file name that is valid in this locale", Path::of);
    }

    OptionalInt integer(Flag flag) {
        Optional<Long> value = read(flag, "a whole number", Numbers::whole);
        if (value.isEmpty()) {
            return OptionalInt.empty();
        }
        require(value.get() == value.get().intValue(), flag.longName() + " is too large: " + value.get());
        return OptionalInt.of(value.get().intValue());
    }

    /** The place of the value among the choices, in any letter case. */
    OptionalInt choice(Flag flag, String... choices) {
        String text = values.get(flag);
        if (text == null) {
            return OptionalInt.empty();
        }
        for (int i = 0; i < choices.length; i++) {
            if (choices[i].equalsIgnoreCase(text)) {
                return OptionalInt.of(i);
            }
        }
        throw new InvalidSpecException(
                flag.longName() + " must be " + String.join(" or ", choices) + ", not '" + text + "'");
    }

    /** Refuses an option that would have no effect without another. */
    void requireCompanion(Flag flag, Flag companion) {
        if (has(flag) && !has(companion)) {
            throw new InvalidSpecException(flag.longName() + " needs " + companion.longName());
        }
    }
}
