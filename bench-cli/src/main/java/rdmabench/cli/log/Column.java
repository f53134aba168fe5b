package rdmabench.cli.log;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The columns of perftest's tables that are read. Each release has some of them. */
enum Column {
    SIZE("#bytes", "MsgSize", "bytes"),
    ITERATIONS("#iterations", "n_iterations", "iterations"),
    PEAK("BW peak", "BW_peak", "peak"),
    /** Of a bandwidth or a latency. */
    AVERAGE("BW average", "BW_average", "t_avg", "average"),
    MILLION_MESSAGES("MsgRate", "mpps"),
    MIN("t_min", "min"),
    MAX("t_max", "max"),
    MEDIAN("t_typical", "typical"),
    DEVIATION("t_stdev", "stdev"),
    P99("99% percentile", "percentile_99", "p99"),
    P99_9("99.9% percentile", "percentile_99.9", "p99.9");

    private static final Map<String, Column> BY_NAME = new HashMap<>();

    static {
        for (Column column : values()) {
            for (String name : column.names) {
                BY_NAME.put(name, column);
            }
        }
    }

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> names;

    /** Its names in a table's header, in a JSON file's {@code results}, and in rdmabench's {@code all_sizes}. */
    Column(String... names) {
        this.names = List.of(names);
    }

    static Optional<Column> named(String name) {
        return Optional.ofNullable(BY_NAME.get(name));
    }
}
