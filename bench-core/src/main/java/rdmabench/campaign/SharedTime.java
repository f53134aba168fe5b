package rdmabench.campaign;

import java.util.List;
import java.util.Optional;
import rdmabench.model.Bandwidth;
import rdmabench.result.SteadyRun;
import rdmabench.result.SteadyRun.Span;

/**
 * The rates of one host's links over one and the same time. Runs never start and end quite together, and a link that runs alone
 * is not held by a limit that it shares. So the sum of the links' own rates can be more than the host ever carried.
 *
 * @param rates one for each run, in order
 * @param overlapped if false, the runs hardly met, and the rates are only a lower limit
 */
record SharedTime(List<Bandwidth> rates, boolean overlapped) {
    /** The runs must overlap for this fraction of the shortest. */
    private static final double LEAST_OVERLAP = 0.25;

    /** The links' own rates are more exact. They stand unless their sum is too high by more than this fraction. */
    private static final double TOLERANCE = 0.01;

    /** Empty if the runs' own rates, which add up to {@code ownGbps}, can stand. */
    static Optional<SharedTime> of(List<SteadyRun> runs, double ownGbps) {
        List<Span> spans = runs.stream().map(SteadyRun::busy).toList();
        long shortest = spans.stream().mapToLong(Span::nanos).min().orElseThrow();
        Span shared = spans.stream().reduce(Span::shared).orElseThrow();
        boolean overlapped = shared.nanos() >= LEAST_OVERLAP * shortest;
        Span span = overlapped ? shared : spans.stream().reduce(Span::covering).orElseThrow();
        List<Bandwidth> rates =
                runs.stream().map(run -> Bandwidth.of(run.within(span))).toList();
        // A very slow link may complete too few messages in that time to have a rate.
        boolean measurable = runs.stream().allMatch(run -> run.within(span).messages() > 0);
        return measurable
                        && ownGbps
                                > (1 + TOLERANCE)
                                        * rates.stream()
                                                .mapToDouble(Bandwidth::gbps)
                                                .sum()
                ? Optional.of(new SharedTime(rates, overlapped))
                : Optional.empty();
    }
}
