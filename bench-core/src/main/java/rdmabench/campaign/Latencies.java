package rdmabench.campaign;

import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import rdmabench.agent.client.Trial;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.model.Flow;
import rdmabench.model.Latency;
import rdmabench.model.LinkEnd;
import rdmabench.model.Measurement;
import rdmabench.spec.Operation;
import rdmabench.spec.RunLength;

/** Measures one link's latency, and discards a figure that a busy CPU has spoiled. */
public final class Latencies {
    private static final int TRIAL_SAMPLES = 4;
    private static final int FEWEST_SAMPLES = 10;
    private static final int MOST_SAMPLES = 3000;
    private static final int ATTEMPTS = 3;

    /** Waiting for a CPU for less than this fraction of the run cannot move the median by much. */
    private static final double HARMLESS_WAIT = 0.1;

    /** A median moves only if half of the samples are delayed. With two ends, one end delays at least a quarter. */
    private static final double HARMLESS_TIMESLICES_A_SAMPLE = 0.25;

    private Latencies() {}

    /** A latency, or else the end whose CPU was too busy to measure one. */
    public sealed interface Result {}

    /** A latency that the hosts did not disturb. */
    public record Measured(Measurement measurement) implements Result {
        public Latency latency() {
            return measurement.latency().orElseThrow();
        }
    }

    /** Every attempt measured the wait for a CPU, and not the link. */
    public record Spoiled(LinkEnd end) implements Result {}

    /** The shortest read also replaces the probes' rough round trip. */
    public static Result measure(TestedLink tested, Operation operation, Duration window) {
        TestPlan plan = Plans.latency(operation, MOST_SAMPLES);
        try (Trial trial = tested.open(plan)) {
            for (int attempt = 1; ; attempt++) {
                Latency rough = latency(trial.run(plan.sizeBytes(), new RunLength.Counted(TRIAL_SAMPLES)));
                double roundTripNanos = rough.typicalUs() * 1e3 * (rough.oneWay() ? 2 : 1);
                long samples = Math.clamp((long) (window.toNanos() / roundTripNanos), FEWEST_SAMPLES, MOST_SAMPLES);
                List<Answer.Outcome> ends = trial.run(plan.sizeBytes(), new RunLength.Counted(samples));
                if (operation == Operation.READ) {
                    double shortestUs = latency(ends).percentileUs(0).orElseThrow();
                    tested.history().noteRoundTrip(tested.pair(), Duration.ofNanos(Math.round(shortestUs * 1e3)));
                }
                // A software device's latency is always CPU time, so a busy CPU is no reason to discard it.
                OptionalInt busy = IntStream.range(0, tested.link().isSoftware() ? 0 : ends.size())
                        .filter(side -> isSpoiled(ends.get(side), samples))
                        .findFirst();
                if (busy.isEmpty()) {
                    return new Measured(plan.measurement(Flow.A_TO_B, latency(ends)));
                }
                if (attempt == ATTEMPTS) {
                    return new Spoiled(tested.link().ends().get(busy.getAsInt()).info());
                }
            }
        }
    }

    private static Latency latency(List<Answer.Outcome> ends) {
        return ends.getFirst().latency().orElseThrow();
    }

    private static boolean isSpoiled(Answer.Outcome end, long samples) {
        return end.waitedShare() > HARMLESS_WAIT && end.times().timeslices() > HARMLESS_TIMESLICES_A_SAMPLE * samples;
    }
}
