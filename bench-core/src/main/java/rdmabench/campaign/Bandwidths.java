package rdmabench.campaign;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.Trial;
import rdmabench.agent.client.TrialException;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.model.Bandwidth;
import rdmabench.model.Timeline;
import rdmabench.result.Throughput;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.Operation;

/** Measures a link's bandwidth one way. A low figure is taken again, as a busy processor can cause one. */
public final class Bandwidths {
    /** Shares of the mark: what twice the queue pairs cannot make up, and what chance can. */
    private static final double HOPELESS = 0.25;

    private static final double NEAR = 0.8;
    private static final int WRITE_REPEATS = 4;
    private static final Duration SUSTAINED_RUN = Duration.ofSeconds(1);

    /** What a plan reached, and the ends that were short of processor time meanwhile. */
    public record Result(TestPlan plan, Bandwidth bandwidth, List<Link.End> starved) {
        public double gbps() {
            return bandwidth.gbps();
        }

        Result or(Result other) {
            return other.gbps() > gbps() ? other : this;
        }
    }

    private Bandwidths() {}

    /** Large writes, on more queue pairs and threads if the usual ones fall short of the mark. */
    public static Result writes(Link link, MemorySpec.Location memory, Duration window, double markGbps) {
        Result usual = best(link, Plans.large(link, Operation.WRITE).in(memory), window, markGbps, WRITE_REPEATS);
        if (usual.gbps() >= markGbps || usual.gbps() < HOPELESS * markGbps || link.isSoftware()) {
            return usual;
        }
        try {
            return usual.or(best(link, Plans.widerWrites(link).in(memory), window.dividedBy(2), markGbps));
        } catch (TrialException e) {
            if (e.stage() != TrialException.Stage.SET_UP) {
                throw e;
            }
            // The deeper queues are past the device's limits, or the locked-memory limit.
            return usual;
        }
    }

    /** A run under the mark is repeated once, if it came near it or the loop was starved. */
    public static Result best(Link link, TestPlan plan, Duration window, double markGbps) {
        return best(link, plan, window, markGbps, 1);
    }

    /** A starved loop sees its last completion late, so each run that follows one is twice as long. */
    private static Result best(Link link, TestPlan plan, Duration window, double markGbps, int repeats) {
        try (Trial trial = Trial.open(link, plan)) {
            Throughput run = trial.measure(window);
            Result best = new Result(plan, Bandwidth.of(run), trial.starved());
            long nanos = window.toNanos();
            for (int repeat = 0; repeat < repeats && best.gbps() < markGbps; repeat++) {
                boolean starved = !trial.starved().isEmpty();
                boolean worthIt = repeat == 0
                        ? starved || best.gbps() >= NEAR * markGbps
                        : starved && best.gbps() >= markGbps / 2;
                if (!worthIt) {
                    break;
                }
                nanos *= starved ? 2 : 1;
                run = trial.transfer(countFor(plan, run, nanos));
                best = best.or(new Result(plan, Bandwidth.of(run), trial.starved()));
            }
            return best;
        }
    }

    /** The mean of every run in this time, with none left out. */
    public static Result sustained(Link link, TestPlan plan, Duration length) {
        Duration window = Collections.min(List.of(length, SUSTAINED_RUN));
        try (Trial trial = Trial.open(link, plan)) {
            Timeline timeline = new Timeline();
            long messages = 0;
            long nanos = 0;
            for (Throughput run = trial.measure(window); ; ) {
                timeline.add(
                        nanos / 1e9, run.windowNanos() / 1e9, Bandwidth.of(run).gbps());
                messages += run.messages();
                nanos += run.windowNanos();
                long nextNanos = Math.min(window.toNanos(), length.toNanos() - nanos);
                if (nextNanos <= 0) {
                    return new Result(
                            plan,
                            Bandwidth.of(new Throughput(plan.sizeBytes(), messages, nanos, 0, 0))
                                    .with(timeline.slices()),
                            trial.starved());
                }
                run = trial.transfer(countFor(plan, run, Math.max(nextNanos, window.toNanos() / 10)));
            }
        }
    }

    /** The messages for each queue pair that take this long at an earlier run's rate. */
    private static long countFor(TestPlan plan, Throughput run, long nanos) {
        int lanes = plan.queues().qps() * (plan.bidirectional() ? 2 : 1);
        return 1 + (long) (run.messagesPerSecond() * nanos / 1e9 / lanes);
    }
}
