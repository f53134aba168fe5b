package rdmabench.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Rows of text in aligned columns. Cells may quote a peer or a device, so control characters are made harmless. */
public final class TextTable {
    /** A longer cell pushes its own row out of line, and does not widen the others. */
    private static final int WIDEST_COLUMN = 48;

    private final List<List<String>> rows = new ArrayList<>();

    public TextTable row(String... cells) {
        return row(List.of(cells));
    }

    public TextTable row(List<String> cells) {
        rows.add(cells.stream().map(Console::printable).toList());
        return this;
    }

    /** The lines, with no line end after the last. */
    @Override
    public String toString() {
        int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
        for (List<String> row : rows) {
            for (int column = 0; column < row.size() - 1; column++) {
                widths[column] = Math.clamp(row.get(column).length(), widths[column], WIDEST_COLUMN);
            }
        }
        StringJoiner text = new StringJoiner("\n");
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < row.size(); column++) {
                line.append(row.get(column))
                        .repeat(
                                ' ',
                                Math.max(0, widths[column] - row.get(column).length()) + 2);
            }
            text.add(line.toString().stripTrailing());
        }
        return text.toString();
    }
}
