package rdmabench.soak;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import rdmabench.diagnosis.Figures;
import rdmabench.diagnosis.SharedCeilings;
import rdmabench.model.Ceiling;
import rdmabench.model.Flow;
import rdmabench.model.PortRef;
import rdmabench.os.Clock;

/** Keeps a soak's time, and joins the links' figures into one line for each interval. */
final class SoakLog {
    /** A flow that gets less than this fraction of an equal share of a shared link is slow, whatever the others get. */
    private static final double FAIR_SHARE = 0.5;

    private final SoakSpec spec;
    private final Clock clock;
    private final List<LinkLog> links;
    private final long startNanos;
    private long accountedNanos;

    /** The soak's time starts now. */
    SoakLog(SoakSpec spec, Clock clock, List<LinkLog> links) {
        this.spec = spec;
        this.clock = clock;
        this.links = links;
        this.startNanos = clock.nanos();
    }

    boolean isOver() {
        return accountedNanos >= spec.duration().toNanos();
    }

    /** The time until the present interval ends. Intervals end on multiples of their length. A short one joins its neighbour. */
    Duration nextInterval() {
        long now = clock.nanos() - startNanos;
        long length = spec.interval().toNanos();
        long end = (now + length * 3 / 2) / length * length;
        long last = spec.duration().toNanos();
        return Duration.ofNanos(Math.max(Math.min(length, last) / 2, (last - end < length / 2 ? last : end) - now));
    }

    /** Call it once each running link has been given its samples. */
    Interval endInterval() {
        long now = clock.nanos() - startNanos;
        List<Optional<Ceiling>> shares = shares(links, (link, side) -> link.gbps(side));
        List<LinkLog.Figure> figures = new ArrayList<>();
        for (int i = 0; i < links.size(); i++) {
            figures.addAll(links.get(i).endInterval(accountedNanos, now, shares.subList(2 * i, 2 * i + 2)));
        }
        accountedNanos = now;
        return new Interval(
                now / 1e9,
                total(figures, Flow.A_TO_B),
                total(figures, Flow.B_TO_A),
                figures.stream().mapToDouble(LinkLog.Figure::verifiedGbps).sum(),
                figures.stream().mapToLong(LinkLog.Figure::stallNanos).max().orElse(0) / 1e9,
                links.stream()
                        .flatMapToDouble(link -> link.takeSlowestReadUs().stream())
                        .max(),
                senders(figures, DirectionLog.Result.SLOW),
                !senders(figures, DirectionLog.Result.LIMITED_BY_HOST).isEmpty());
    }

    private static double total(List<LinkLog.Figure> figures, Flow flow) {
        return figures.stream()
                .filter(figure -> figure.direction().flow == flow)
                .mapToDouble(LinkLog.Figure::gbps)
                .sum();
    }

    private static List<PortRef> senders(List<LinkLog.Figure> figures, DirectionLog.Result result) {
        return figures.stream()
                .filter(figure -> figure.result().equals(Optional.of(result)))
                .map(figure -> PortRef.of(figure.direction().from))
                .toList();
    }

    /** For each direction of each link in turn, what shared wires and PCIe links leave of its ceiling. */
    static List<Optional<Ceiling>> shares(List<LinkLog> links, ToDoubleBiFunction<LinkLog, Integer> gbps) {
        List<Optional<Ceiling>> byRate = SharedCeilings.of(loads(links, gbps));
        List<Optional<Ceiling>> equal = SharedCeilings.of(loads(links, (_, _) -> 1));
        return IntStream.range(0, byRate.size())
                .mapToObj(i -> byRate.get(i)
                        .map(share -> new Ceiling(
                                Math.max(
                                        share.gbps(),
                                        FAIR_SHARE
                                                * equal.get(i)
                                                        .map(Ceiling::gbps)
                                                        .orElse(0.0)),
                                share.limit(),
                                share.host(),
                                share.basis())))
                .toList();
    }

    private static List<SharedCeilings.Load> loads(List<LinkLog> links, ToDoubleBiFunction<LinkLog, Integer> gbps) {
        return links.stream()
                .flatMap(link -> IntStream.of(0, 1)
                        .mapToObj(side -> new SharedCeilings.Load(
                                link.directions.get(side).from,
                                link.directions.get(side).to,
                                gbps.applyAsDouble(link, side))))
                .toList();
    }

    /** Why the soak passed. */
    String summary() {
        double worst = links.stream()
                .mapToDouble(link -> link.endurance().worstIntervalGbps())
                .min()
                .orElse(0);
        boolean judged =
                links.stream().allMatch(link -> link.directions.getFirst().judgesRate());
        return "no corrupt byte, stall or break in " + Figures.of(accountedNanos / 1e9) + " s; "
                + (links.size() > 1 ? "each link" : "it") + " carried at least " + Figures.gbps(worst) + " each way"
                + (judged ? "" : " (not judged)") + "; "
                + Figures.of(links.stream().mapToLong(LinkLog::verifiedBytes).sum() / 1e9) + " GB verified";
    }
}
