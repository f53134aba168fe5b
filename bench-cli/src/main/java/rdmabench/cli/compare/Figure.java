package rdmabench.cli.compare;

import java.util.List;

/**
 * What one run, or several, measured for one test.
 *
 * @param samples short samples or repeats, which show how much it varies; never empty
 */
record Figure(double value, List<Double> samples) {
    /** For normal noise, this many median absolute deviations are three standard deviations. */
    private static final double DEVIATIONS = 3 * 1.4826;

    private static final double CLEARLY_LOWER = 0.98;

    /** Repeats count as their median. */
    static Figure medianOf(List<Figure> repeats) {
        return repeats.size() == 1
                ? repeats.getFirst()
                : new Figure(
                        quantile(values(repeats), 0.5),
                        repeats.stream().flatMap(each -> each.samples.stream()).toList());
    }

    /** The median of a test's repeats. If some were far lower, as when a link died, the mean counts instead. */
    static Figure ofRepeatedRates(List<Figure> repeats) {
        Figure median = medianOf(repeats);
        double mean = repeats.stream().mapToDouble(Figure::value).average().orElseThrow();
        return mean < CLEARLY_LOWER * median.value ? median.times(mean / median.value) : median;
    }

    /** How far a new run may lie from the median of these runs by chance. Fewer than three runs do not show that. */
    static double noiseBetween(List<Figure> runs) {
        double median = quantile(values(runs), 0.5);
        return runs.size() < 3
                ? 0
                : DEVIATIONS
                        * quantile(
                                runs.stream()
                                        .map(run -> Math.abs(run.value - median))
                                        .toList(),
                                0.5);
    }

    /** The distance from the value to the quartile of the samples on one side of it. */
    double spread(boolean upwards) {
        return Math.max(0, upwards ? quantile(samples, 0.75) - value : value - quantile(samples, 0.25));
    }

    Figure times(double factor) {
        return new Figure(
                value * factor, samples.stream().map(sample -> sample * factor).toList());
    }

    private static List<Double> values(List<Figure> figures) {
        return figures.stream().map(Figure::value).toList();
    }

    private static double quantile(List<Double> values, double fraction) {
        double[] sorted =
                values.stream().mapToDouble(Double::doubleValue).sorted().toArray();
        double place = fraction * (sorted.length - 1);
        double below = sorted[(int) place];
        return below + (place - (int) place) * (sorted[(int) Math.ceil(place)] - below);
    }
}
