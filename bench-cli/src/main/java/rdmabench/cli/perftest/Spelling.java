package rdmabench.cli.perftest;

import java.util.List;
import picocli.CommandLine.Model.OptionSpec;

/**
 * An option's names and the label of its value, from a text such as {@code -s --size=BYTES}.
 *
 * @param valueLabel empty for a switch
 */
record Spelling(List<String> names, String valueLabel) {
    static Spelling of(String usage) {
        int equals = usage.indexOf('=');
        return new Spelling(
                List.of((equals < 0 ? usage : usage.substring(0, equals)).split(" ", -1)),
                equals < 0 ? "" : usage.substring(equals + 1));
    }

    String longName() {
        return names.get(names.getFirst().startsWith("--") ? 0 : 1);
    }

    OptionSpec.Builder option() {
        OptionSpec.Builder option = OptionSpec.builder(names.toArray(new String[0]));
        return valueLabel.isEmpty()
                ? option.type(boolean.class).arity("0")
                : option.type(String.class).arity("1").paramLabel(valueLabel);
    }
}
