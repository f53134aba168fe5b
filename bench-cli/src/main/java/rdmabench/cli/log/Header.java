package rdmabench.cli.log;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import rdmabench.spec.Metric;

/**
 * The first line of a table, which says what its rows hold.
 *
 * @param columns up to the last one that is read; empty for one that is skipped, such as {@code #sl}
 */
record Header(List<Optional<Column>> columns, double gbpsPerUnit) {
    static final String FIRST_WORD = "#bytes";

    /** A column's name starts with {@code #}, or else it ends with its unit in brackets. */
    static Header of(List<String> words) {
        List<Optional<Column>> columns = new ArrayList<>();
        String name = "";
        for (String word : words) {
            int unit = word.indexOf('[');
            name += unit < 0 ? word : word.substring(0, unit);
            if (unit >= 0 || word.startsWith("#")) {
                columns.add(Column.named(name));
                name = "";
            } else {
                name += " ";
            }
        }
        while (columns.getLast().isEmpty()) {
            columns.removeLast();
        }
        return new Header(columns, words.contains("average[Gb/sec]") ? 1 : Row.GBPS_PER_MEBIBYTE);
    }

    boolean hasResultOf(Metric metric) {
        return columns.contains(Optional.of(Column.AVERAGE))
                || (metric == Metric.LATENCY && columns.contains(Optional.of(Column.MEDIAN)));
    }

    /** Empty unless the words start with a number for each column. */
    Optional<Row> row(List<String> words) {
        if (words.size() < columns.size()) {
            return Optional.empty();
        }
        Row row = new Row();
        for (int i = 0; i < columns.size(); i++) {
            Optional<Column> column = columns.get(i);
            if (column.isPresent() && !row.set(column.get(), words.get(i))) {
                return Optional.empty();
            }
        }
        return Optional.of(row);
    }
}
