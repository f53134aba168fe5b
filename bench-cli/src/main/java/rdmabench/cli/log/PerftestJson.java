package rdmabench.cli.log;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import rdmabench.model.RunDocument;
import rdmabench.os.RunException;
import rdmabench.spec.Metric;

/**
 * Reads the file that perftest's {@code --out_json} writes. It cannot use a JSON parser: older releases leave out the
 * quotation marks, and newer ones write stray commas.
 */
public final class PerftestJson {
    private static final Pattern START = Pattern.compile("test_info\"?\\s*:\\s*\\{");
    private static final Pattern INNER_OBJECT = Pattern.compile("\\{([^{}]*+)\\}");
    private static final Pattern MEMBER = Pattern.compile("(?<![\\w.])([\\w.]++)\"?\\s*+:\\s*+\"?([^\\s\",]+)");

    private PerftestJson() {}

    public static boolean recognises(String text) {
        return START.matcher(text).find();
    }

    /**
     * Reads one test.
     *
     * @throws RunException with the cause, if the text is damaged or holds no result
     */
    public static RunDocument read(String text) {
        List<Map<String, String>> objects = INNER_OBJECT
                .matcher(text)
                .results()
                .map(object -> members(object.group(1)))
                .toList();
        List<Map<String, String>> infos =
                objects.stream().filter(object -> object.containsKey("test")).toList();
        if (infos.size() > 1) {
            throw new RunException("it holds more than one --out_json file; give each test a file of its own");
        }
        // rdmabench adds every size of a sweep. perftest's own results are only the last size.
        String sizeKey = objects.stream().anyMatch(object -> object.containsKey("bytes")) ? "bytes" : "MsgSize";
        List<Map<String, String>> rows =
                objects.stream().filter(object -> object.containsKey(sizeKey)).toList();
        Matcher title =
                Title.PATTERN.matcher(infos.isEmpty() ? "" : infos.getFirst().getOrDefault("test", ""));
        if (rows.isEmpty() || !title.find() || !text.stripTrailing().endsWith("}")) {
            throw new RunException("this --out_json file is cut short, or was written with --output");
        }
        Results results = new Results();
        Results.End end = end(Title.of(title), infos.getFirst());
        rows.stream().map(members -> row(members, end.setup().title().metric())).forEach(results.table(end));
        return results.document();
    }

    private static Map<String, String> members(String object) {
        return MEMBER.matcher(object)
                .results()
                .collect(Collectors.toMap(member -> member.group(1), member -> member.group(2), (first, _) -> first));
    }

    private static Results.End end(Title title, Map<String, String> info) {
        Map<String, String> fields = new HashMap<>();
        info.forEach((key, value) -> fields.put(key.replace('_', ' ').replace("rdma cm", "rdma_cm"), value));
        return new Results.End(
                Setup.of(title, fields, info.containsKey("cuda_device")),
                !info.containsKey("TX_depth"),
                "",
                Optional.ofNullable(info.get("Device")),
                "",
                "");
    }

    private static Row row(Map<String, String> members, Metric metric) {
        Row row = new Row();
        members.forEach((key, value) -> {
            if (!Column.named(key).map(column -> row.set(column, value)).orElse(true)) {
                throw new RunException("its " + key + " is " + value + ", which is not a number that perftest writes");
            }
        });
        if (Double.isNaN(row.figure()) || (metric == Metric.BANDWIDTH && !row.has(Column.MILLION_MESSAGES))) {
            throw new RunException("a result in this --out_json file is incomplete");
        }
        if (metric == Metric.BANDWIDTH) {
            // The file does not name its unit, so the message rate decides.
            row.convertToGbps(DoubleStream.of(1, Row.GBPS_PER_MEBIBYTE)
                    .filter(row::agreesWithRate)
                    .findFirst()
                    .orElseThrow(() -> new RunException("its bandwidth is not its size times its message rate")));
        }
        return row;
    }
}
