package rdmabench.cli.perftest;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import rdmabench.cli.Console;
import rdmabench.cli.OutputFile;

/**
 * perftest's JSON file, with one key on each line because scripts read it as text. {@code results} holds the latest
 * row. A sweep also lists every size under {@code all_sizes}, with keys that those scripts' searches do not match.
 */
final class JsonReport {
    private static final Map<String, String> SWEEP_KEYS = Map.ofEntries(
            Map.entry("MsgSize", "bytes"),
            Map.entry("n_iterations", "iterations"),
            Map.entry("BW_peak", "peak"),
            Map.entry("BW_average", "average"),
            Map.entry("MsgRate", "mpps"),
            Map.entry("t_min", "min"),
            Map.entry("t_max", "max"),
            Map.entry("t_typical", "typical"),
            Map.entry("t_avg", "average"),
            Map.entry("t_stdev", "stdev"),
            Map.entry("percentile_99", "p99"),
            Map.entry("percentile_99.9", "p99.9"));

    private final OutputFile file;
    private final Map<String, Object> testInfo;
    private final boolean sweep;
    private final List<String> sizes = new ArrayList<>();

    JsonReport(OutputFile file, Map<String, Object> testInfo, boolean sweep) {
        this.file = file;
        this.testInfo = testInfo;
        this.sweep = sweep;
    }

    /** {@code full} is the same result with all its columns, whatever {@code --output} says. */
    void write(Row shown, Row full) {
        String text =
                "{\n\"test_info\": " + object(testInfo, "\n") + ",\n\"results\": " + object(shown.figures(), "\n");
        if (sweep) {
            Map<String, Object> entry = new LinkedHashMap<>();
            full.figures().forEach((key, value) -> entry.put(SWEEP_KEYS.getOrDefault(key, key), value));
            sizes.add(object(entry, " "));
            text += ",\n\"all_sizes\": [\n" + String.join(",\n", sizes) + "\n]";
        }
        file.write(text + "\n}\n");
    }

    private static String object(Map<String, Object> members, String gap) {
        StringJoiner object = new StringJoiner("," + gap, "{" + gap, gap + "}");
        members.forEach(
                (key, value) -> object.add(quoted(key) + ": " + (value instanceof String text ? quoted(text) : value)));
        return object.toString();
    }

    private static String quoted(String text) {
        return '"' + Console.printable(text).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
