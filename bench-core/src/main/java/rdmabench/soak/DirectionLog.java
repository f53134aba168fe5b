package rdmabench.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;
import rdmabench.diagnosis.FailureDiagnosis;
import rdmabench.diagnosis.Judge;
import rdmabench.diagnosis.SoakFindings;
import rdmabench.model.Bandwidth;
import rdmabench.model.Ceiling;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.LinkEnd;
import rdmabench.model.Timeline;
import rdmabench.result.Throughput;

/**
 * What one direction of a link has carried, and whether each interval met its pass mark.
 *
 * <p>The pass mark is that of {@code check}, with one exception. A healthy adapter may carry less in each direction when both run.
 * Suppose that the ceiling is 396 Gb/s, one-way writes pass at 395, and the best two-way rate is 330. The intervals must then reach
 * 90% of 330, which is 297. They are never held to less than half of the usual pass mark.
 */
final class DirectionLog {
    /** A two-way rate this close to the pass mark could fall under it by chance. */
    private static final double MARGIN = 1.05;

    /** Below this fraction of the one-way rate, both directions together carry less than one does alone. */
    private static final double LOWEST_TWO_WAY_SHARE = 0.5;

    final Flow flow;
    final LinkEnd from;
    final LinkEnd to;
    final Total unverified = new Total();
    final Total verified = new Total();
    private final Judge judge;

    /** Present once one-way writes have passed. */
    private OptionalDouble oneWayGbps = OptionalDouble.empty();

    /** The best two-way rate so far, as a fraction of the ceiling. */
    private double bestShare;

    private double bestGbps;
    private double lastLostShare;
    private double lowestJudgedGbps = Double.POSITIVE_INFINITY;
    private @Nullable Slowest slowest;
    private long judged;
    private long slow;
    private long limitedByHost;

    /** What one interval's rate shows. */
    enum Result {
        GOOD,
        SLOW,
        LIMITED_BY_HOST
    }

    private record Slowest(double gbps, Judge judge, double endSeconds) {}

    /** One stream over the whole soak. */
    static final class Total {
        private final Timeline timeline = new Timeline();
        private long bytes;
        private long nanos;

        void add(double startSeconds, double seconds, Sample.Part part) {
            timeline.add(startSeconds, seconds, part.gbps());
            bytes += part.bytes();
            nanos += part.nanos();
        }

        long bytes() {
            return bytes;
        }

        Bandwidth bandwidth(int sizeBytes) {
            return Bandwidth.of(new Throughput(sizeBytes, bytes / sizeBytes, nanos, 0, 0))
                    .with(timeline.slices());
        }
    }

    DirectionLog(Flow flow, LinkEnd from, LinkEnd to, Judge judge) {
        this.flow = flow;
        this.from = from;
        this.to = to;
        this.judge = judge;
    }

    boolean judgesRate() {
        return judge.judgesRate();
    }

    /**
     * Takes a two-way rate from before the first interval. Returns whether a one-way test is needed to tell a slow link from the
     * adapter's two-way limit.
     *
     * @param share what is left of the ceiling where links share a wire or a PCIe link
     */
    boolean needsOneWayTest(double gbps, Optional<Ceiling> share) {
        Judge usual = usualJudge(share);
        noteBest(gbps, usual);
        double mark = usual.passMarkGbps();
        return usual.ceiling().isPresent() && gbps < MARGIN * mark && gbps >= LOWEST_TWO_WAY_SHARE * mark;
    }

    void passedOneWay(double gbps) {
        oneWayGbps = OptionalDouble.of(gbps);
    }

    private Judge usualJudge(Optional<Ceiling> share) {
        return share.map(judge::sharing).orElse(judge);
    }

    private void noteBest(double gbps, Judge usual) {
        double share = usual.ceiling().map(ceiling -> gbps / ceiling.gbps()).orElse(0.0);
        if (share > bestShare) {
            bestShare = share;
            bestGbps = gbps;
        }
    }

    private Judge twoWayJudge(Judge usual) {
        return usual.ceiling()
                .filter(ceiling -> oneWayGbps.isPresent() && bestShare * ceiling.gbps() < MARGIN * usual.passMarkGbps())
                .map(ceiling -> usual.sharing(new Ceiling(
                        Math.clamp(bestShare, LOWEST_TWO_WAY_SHARE, 1) * ceiling.gbps(),
                        ceiling.limit(),
                        ceiling.host(),
                        "the best two-way rate of this soak")))
                .orElse(usual);
    }

    /** Takes an interval in which the traffic ran from start to end. */
    Result judge(Sample sample, Optional<Ceiling> share, double endSeconds) {
        double gbps = sample.gbps();
        Judge usual = usualJudge(share);
        noteBest(gbps, usual);
        Judge rule = twoWayJudge(usual);
        // Queues that ran empty at the end of one interval are refilled in the next.
        double lostShare = Math.max(sample.lostShare(), lastLostShare);
        lastLostShare = sample.lostShare();
        double mark = rule.passMarkGbps();
        if (gbps < mark && gbps >= mark * (1 - lostShare)) {
            limitedByHost++;
            return Result.LIMITED_BY_HOST;
        }
        judged++;
        lowestJudgedGbps = Math.min(lowestJudgedGbps, gbps);
        if (gbps >= mark) {
            return Result.GOOD;
        }
        slow++;
        if (slowest == null || gbps < slowest.gbps()) {
            slowest = new Slowest(gbps, rule, endSeconds);
        }
        return Result.SLOW;
    }

    /** The rate that this direction has shown that it can hold; 0 if it has shown none. */
    double provedGbps() {
        return oneWayGbps.orElse(judged > 0 ? lowestJudgedGbps : 0);
    }

    List<Finding> rateFindings() {
        List<Finding> findings = new ArrayList<>();
        if (slowest != null) {
            findings.addAll(
                    SoakFindings.slowIntervals(slowest.judge(), slowest.gbps(), slowest.endSeconds(), slow, judged));
        } else if (judgesRate()) {
            findings.addAll(SoakFindings.ofHostLimit(from, to, limitedByHost, judged));
        }
        if (limitedByHost > 0) {
            findings.add(FailureDiagnosis.ofStarved(from));
        }
        if (oneWayGbps.isPresent() && bestShare > 0) {
            findings.addAll(
                    judge.otherTraffic("two-way writes", bestGbps, judge.warningMarkGbps(bestGbps / bestShare, 1)));
        }
        return findings;
    }

    @Override
    public String toString() {
        return judge.toString();
    }
}
