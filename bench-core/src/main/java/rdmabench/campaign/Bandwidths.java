package rdmabench.campaign;

import java.time.Duration;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.TrialException;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.diagnosis.FailureDiagnosis;
import rdmabench.model.TestFailure;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.Operation;

/** Measures one link's bandwidth with the network otherwise idle. A rate under its pass mark is measured again. */
public final class Bandwidths {
    /** Below this fraction of the pass mark, more QPs cannot help, so we do not try them. */
    private static final double HOPELESS = 0.25;

    /** The most retests of a low figure that a busy CPU may explain. */
    private static final int DISTURBED_RETESTS = 4;

    /** The most retests of a figure that passes, but whose samples disagree. */
    private static final int UNSTEADY_RETESTS = 2;

    private static final Duration SUSTAINED_RUN = Duration.ofSeconds(1);

    private Bandwidths() {}

    /** Large writes, on more QPs and threads if the usual ones fall short of the mark. */
    public static Rate writes(TestedLink tested, MemorySpec.Location memory, Duration window, double markGbps) {
        Link link = tested.link();
        Rate rate = best(
                tested, Plans.large(link, Operation.WRITE, Plans.Shape.ONE_WAY).in(memory), window, markGbps);
        if (rate.gbps() < markGbps && rate.gbps() >= HOPELESS * markGbps && !link.isSoftware()) {
            try {
                Rate wide = best(
                        tested,
                        Plans.large(link, Operation.WRITE, Plans.Shape.WIDE).in(memory),
                        window.dividedBy(2),
                        markGbps);
                if (wide.gbps() >= markGbps && !rate.mayBeStarved(markGbps)) {
                    tested.history().noteNeedsWide();
                }
                rate = rate.orFaster(wide);
            } catch (TrialException e) {
                if (e.failure().stage() != TestFailure.Stage.SET_UP) {
                    throw e;
                }
                tested.history().warn(FailureDiagnosis.ofDroppedRetry(e.failure()));
            }
        }
        tested.history().noteRate(tested.pair(), rate.gbps());
        return rate;
    }

    /** The fastest of the runs. The payload goes the way of {@code tested}, so a read is posted by its far end. */
    public static Rate best(TestedLink tested, TestPlan plan, Duration window, double markGbps) {
        TestedLink poster = plan.operation() == Operation.READ ? tested.reversed() : tested;
        try (BandwidthTest test = new BandwidthTest(poster, plan)) {
            Rate last = test.run(window);
            Rate best = last;
            boolean large = plan.sizeBytes() > tested.link().mtuBytes();
            for (int retest = 0; large && retest < DISTURBED_RETESTS; retest++) {
                boolean low = best.gbps() < markGbps && (retest == 0 || last.mayBeStarved(markGbps));
                boolean doubtful = retest < UNSTEADY_RETESTS && markGbps > 0 && (last.stalled() || last.isUnsteady());
                if (!low && !doubtful) {
                    break;
                }
                // A thread that has no CPU sees the last completion late. That matters less in a longer run.
                last = test.run(window.multipliedBy(retest + 1L));
                best = !last.isUnsteady() && !last.stalled() && last.gbps() >= markGbps ? last : best.orFaster(last);
            }
            if (large) {
                poster.noteRate(plan, best.gbps());
            }
            return best;
        }
    }

    /** The mean of every run in this time. */
    public static Rate sustained(TestedLink tested, TestPlan plan, Duration length) {
        long window = Math.min(length.toNanos(), SUSTAINED_RUN.toNanos());
        try (BandwidthTest test = new BandwidthTest(tested, plan)) {
            MeanRate mean = new MeanRate(plan.sizeBytes());
            while (true) {
                Rate run = test.run(
                        Duration.ofNanos(Math.clamp(length.minus(mean.length()).toNanos(), window / 10, window)));
                mean.add(run.bandwidth());
                if (mean.length().compareTo(length) >= 0) {
                    return run.with(mean.mean());
                }
            }
        }
    }
}
