package rdmabench.cli.log;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The rows of one test at one size, in bounded memory. When it is full, it keeps every second row. */
final class Repeats {
    private static final int MOST_SAMPLES = 101;
    private static final Comparator<Row> BY_FIGURE = Comparator.comparingDouble(Row::figure);

    private final List<Row> rows = new ArrayList<>(1);
    private Row lowest;
    private Row highest;
    private long count;
    private long step = 1;

    Repeats(Row first) {
        lowest = first;
        highest = first;
    }

    void add(Row row) {
        lowest = row.figure() < lowest.figure() ? row : lowest;
        highest = row.figure() > highest.figure() ? row : highest;
        if (count++ % step == 0) {
            rows.add(row);
        }
    }

    void thinTo(int most) {
        while (rows.size() > most) {
            int kept = Math.ceilDiv(rows.size(), 2);
            for (int i = 0; i < kept; i++) {
                rows.set(i, rows.get(2 * i));
            }
            rows.subList(kept, rows.size()).clear();
            step *= 2;
        }
    }

    List<Row> rows() {
        return rows;
    }

    Row median() {
        return rows.stream().sorted(BY_FIGURE).toList().get(rows.size() / 2);
    }

    /** Figures at even steps from the lowest of all rows to the highest. Empty if there was one row. */
    List<Double> samples() {
        if (count == 1) {
            return List.of();
        }
        List<Row> sorted = new ArrayList<>(rows);
        sorted.sort(BY_FIGURE);
        sorted.set(0, lowest);
        sorted.set(sorted.size() - 1, highest);
        int wanted = Math.min(sorted.size(), MOST_SAMPLES);
        return IntStream.range(0, wanted)
                .mapToObj(
                        i -> sorted.get(i * (sorted.size() - 1) / (wanted - 1)).figure())
                .toList();
    }
}
