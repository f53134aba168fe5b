package rdmabench.cli.perftest;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One result, in each form that perftest gives it.
 *
 * @param text its line of the table, or its bare figure
 * @param figures the JSON file's {@code results}, with the table's decimals
 */
record Row(String text, Map<String, Object> figures) {
    static Figure rounded(double value, int decimals) {
        return new Figure(value, decimals);
    }

    /** For {@code --output}. */
    static Row bare(String key, double value) {
        Figure figure = rounded(value, 6);
        return new Row(figure.toString(), Map.of(key, figure));
    }

    /** Fills {@code format} with the values, each of which has the JSON key at its place in {@code keys}. */
    static Row of(String format, String keys, Object... values) {
        Map<String, Object> figures = new LinkedHashMap<>();
        String[] names = keys.split(" ", -1);
        for (int i = 0; i < names.length; i++) {
            figures.put(names[i], values[i]);
        }
        return new Row(Formats.of(format, values), figures);
    }

    Row withCpuUtilisation(double percent) {
        Map<String, Object> extended = new LinkedHashMap<>(figures);
        extended.put("CPU_util", rounded(percent, 2));
        return new Row(text + "\t    " + rounded(percent, 2), extended);
    }
}
