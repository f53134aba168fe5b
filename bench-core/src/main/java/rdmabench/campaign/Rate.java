package rdmabench.campaign;

import java.util.List;
import java.util.stream.IntStream;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.model.Bandwidth;
import rdmabench.model.Flow;
import rdmabench.model.LinkEnd;
import rdmabench.model.Measurement;
import rdmabench.os.ThreadTimes;
import rdmabench.result.Throughput;

/**
 * The steady rate of one run, and what disturbed it.
 *
 * @param busiestEnd the end whose thread waited longest for a CPU
 * @param busiest that end's outcome
 */
public record Rate(TestPlan plan, Bandwidth bandwidth, boolean stalled, LinkEnd busiestEnd, Answer.Outcome busiest) {
    /** The samples of an undisturbed run of large messages lie within this fraction of their mean. */
    static final double STEADY_SPREAD = 0.02;

    /** We know a thread's mean wait for a CPU. Its longest wait is taken to be up to this many times that. */
    private static final int LONGEST_WAIT_FACTOR = 8;

    /** Adds up flows that ran at the same time, each given as its steady samples. */
    static Bandwidth sumOf(List<List<Throughput>> flows) {
        int sizeBytes = flows.getFirst().getFirst().sizeBytes();
        long messages = 0;
        double perSecond = 0;
        for (List<Throughput> samples : flows) {
            long own = samples.stream().mapToLong(Throughput::messages).sum();
            messages += own;
            perSecond += own
                    * 1e9
                    / Math.max(
                            1,
                            samples.stream().mapToLong(Throughput::windowNanos).sum());
        }
        List<Double> samplesGbps = IntStream.range(
                        0, flows.stream().mapToInt(List::size).min().orElseThrow())
                .mapToObj(index -> flows.stream()
                        .mapToDouble(samples -> Bandwidth.of(samples.get(index)).gbps())
                        .sum())
                .toList();
        return Bandwidth.of(new Throughput(sizeBytes, messages, Math.round(messages * 1e9 / perSecond), 0, 0))
                .withSamples(samplesGbps.size() > 1 ? samplesGbps : List.of());
    }

    public double gbps() {
        return bandwidth.gbps();
    }

    /** Whether a thread had to wait for a CPU, and the samples do not show that this did no harm. */
    boolean isUnsteady() {
        return busiest.waitedShare() > STEADY_SPREAD
                && (bandwidth.samplesGbps().isEmpty()
                        || bandwidth.samplesGbps().stream()
                                .anyMatch(sample -> Math.abs(sample - gbps()) > STEADY_SPREAD * gbps()));
    }

    /** Whether the rate is under the mark by no more than the time that a thread waited for a CPU. */
    boolean mayBeStarved(double markGbps) {
        return gbps() < markGbps && gbps() >= markGbps * (1 - busiest.waitedShare());
    }

    /**
     * Whether a busy CPU explains a rate under the mark, so that the rate says nothing of the link. A wait that is shorter than the
     * work in the queues costs nothing: 2 GB of posted writes keep a 400 Gb/s link full through a wait of 40 ms.
     */
    public boolean isSpoiled(double markGbps) {
        ThreadTimes times = busiest.times();
        double queuedNanos = plan.bytesInFlight() * Byte.SIZE / markGbps;
        return mayBeStarved(markGbps) && LONGEST_WAIT_FACTOR * times.waitedNanos() >= queuedNanos * times.timeslices();
    }

    /** Whether the samples disagree, and a thread's waits explain why the rate is clearly under what was expected. */
    public boolean isLoweredByWaits(double expectedGbps) {
        return isUnsteady() && mayBeStarved((1 - STEADY_SPREAD) * expectedGbps);
    }

    Rate orFaster(Rate other) {
        return other.gbps() > gbps() ? other : this;
    }

    Rate with(Bandwidth other) {
        return new Rate(plan, other, stalled, busiestEnd, busiest);
    }

    /** An unsteady figure is marked as set by the CPU, so that {@code compare} does not take it for the link's. */
    public Measurement measurement(Flow flow) {
        Measurement measurement = plan.measurement(flow, bandwidth);
        return isUnsteady() ? measurement.withLimit(Measurement.Limit.HOST_CPU) : measurement;
    }
}
