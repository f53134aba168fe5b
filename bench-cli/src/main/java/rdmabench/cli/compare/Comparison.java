package rdmabench.cli.compare;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.cli.report.Wording;
import rdmabench.model.Bandwidth;
import rdmabench.model.ComparedFigure;
import rdmabench.model.Flow;
import rdmabench.model.Latency;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;
import rdmabench.spec.Metric;

/**
 * Judges a figure against its baseline. It has regressed if it is worse by more than the tolerance and by more than the
 * noise.
 *
 * <p>For example, the baseline is 390 Gb/s with a lower quartile of 386, and the new run is 366 with an upper quartile of
 * 370. The noise is 4 + 4 Gb/s, or 2.1%. The drop of 6.2% is more than that and more than 5%, so it fails.
 */
record Comparison(Tolerances tolerances, boolean onlyCommon, Set<PortRef> softwarePorts) {
    /** The last digit of a latency that perftest prints, and a little for rounding. */
    private static final double RESOLUTION_US = 0.0101;

    ComparedFigure judge(Match match) {
        List<Figure> baselines =
                match.baselines().stream().map(run -> figure(match, run)).toList();
        if (match.latest().isEmpty()) {
            return result(
                    match,
                    OptionalDouble.of(Figure.medianOf(baselines).value()),
                    OptionalDouble.empty(),
                    OptionalDouble.empty(),
                    onlyCommon ? ComparedFigure.Outcome.NOT_COMPARED : ComparedFigure.Outcome.MISSING);
        }
        Figure latest = figure(match, match.latest());
        return baselines.isEmpty()
                ? result(
                        match,
                        OptionalDouble.empty(),
                        OptionalDouble.of(latest.value()),
                        OptionalDouble.empty(),
                        ComparedFigure.Outcome.NOT_COMPARED)
                : judge(match, baselines, latest);
    }

    private ComparedFigure judge(Match match, List<Figure> baselines, Figure latest) {
        Figure base = Figure.medianOf(baselines);
        boolean latency = match.test().metric() == Metric.LATENCY;
        LinkResult link = match.example().link();
        boolean software = softwarePorts.contains(link.a()) || softwarePorts.contains(link.b());
        double tolerance =
                Math.max(base.value() * tolerances.percentFor(match, software) / 100, latency ? RESOLUTION_US : 0);
        double noise = Math.max(base.spread(latency) + latest.spread(!latency), Figure.noiseBetween(baselines));
        double worse = latency ? latest.value() - base.value() : base.value() - latest.value();
        return result(
                match,
                OptionalDouble.of(base.value()),
                OptionalDouble.of(latest.value()),
                base.value() > 0
                        ? OptionalDouble.of(100 * Math.max(tolerance, noise) / base.value())
                        : OptionalDouble.empty(),
                worse <= tolerance
                        ? ComparedFigure.Outcome.PASS
                        : worse <= noise ? ComparedFigure.Outcome.WITHIN_NOISE : ComparedFigure.Outcome.REGRESSION);
    }

    private static ComparedFigure result(
            Match match,
            OptionalDouble baseline,
            OptionalDouble latest,
            OptionalDouble allowedPercent,
            ComparedFigure.Outcome outcome) {
        return new ComparedFigure(
                match.test(),
                match.example().measurement().sizeBytes(),
                match.from(),
                match.to(),
                match.flow() == Flow.BOTH,
                match.settings(),
                Wording.unit(match.example().measurement()),
                baseline,
                latest,
                allowedPercent,
                outcome);
    }

    /** One run's figure. A fabric's port counts with its best partner, and a retested link with its best try. */
    private static Figure figure(Match match, List<Sample> run) {
        // A timed run of perftest gives only a mean, which must not be compared with a median.
        boolean byMean = match.test().metric() == Metric.LATENCY && comparesMeans(match);
        Function<Sample, Figure> figure = sample -> figure(sample.measurement(), byMean);
        if (match.test().purpose() == Measurement.Purpose.INCAST) {
            double sum = bestIncast(run, figure);
            return new Figure(sum, List.of(sum));
        }
        Stream<Figure> tries = match.port().isPresent()
                ? run.stream().map(figure)
                : run.stream()
                        .collect(Collectors.groupingBy(
                                sample -> sample.measurement().purpose(),
                                Collectors.mapping(figure, Collectors.toList())))
                        .values()
                        .stream()
                        .map(match.test().metric() == Metric.LATENCY ? Figure::medianOf : Figure::ofRepeatedRates);
        Comparator<Figure> rising = Comparator.comparingDouble(Figure::value);
        return tries.max(match.test().metric() == Metric.LATENCY ? rising.reversed() : rising)
                .orElseThrow();
    }

    /** The senders' sum. A sender appears once in each try, in order. */
    private static double bestIncast(List<Sample> run, Function<Sample, Figure> figure) {
        Map<PortRef, Integer> tries = new HashMap<>();
        Map<Integer, Double> sums = new HashMap<>();
        for (Sample sample : run) {
            int attempt = tries.merge(sample.link().source(sample.measurement().flow()), 1, Integer::sum);
            sums.merge(attempt, figure.apply(sample).value(), Double::sum);
        }
        return Collections.max(sums.values());
    }

    private static boolean comparesMeans(Match match) {
        List<Latency> all = match.all()
                .flatMap(sample -> sample.measurement().latency().stream())
                .toList();
        return all.stream().anyMatch(latency -> latency.percentileUs(50).isEmpty())
                && all.stream().noneMatch(latency -> Double.isNaN(latency.meanUs()));
    }

    private static Figure figure(Measurement measurement, boolean byMean) {
        if (measurement.latency().isPresent()) {
            Latency latency = measurement.latency().get();
            return byMean && latency.percentileUs(50).isPresent()
                    ? figure(latency.meanUs(), List.of())
                    : figure(latency.typicalUs(), latency.sampleMediansUs());
        }
        Bandwidth bandwidth = measurement.bandwidth().orElseThrow();
        Figure gbps = figure(bandwidth.gbps(), bandwidth.samplesGbps());
        return Wording.unit(measurement) == ComparedFigure.Unit.GBPS
                ? gbps
                : gbps.value() > 0
                        ? gbps.times(bandwidth.messagesPerSecond() / gbps.value())
                        : figure(bandwidth.messagesPerSecond(), List.of());
    }

    private static Figure figure(double value, List<Double> samples) {
        return new Figure(value, samples.isEmpty() ? List.of(value) : samples);
    }
}
