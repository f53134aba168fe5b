package rdmabench.campaign;

import java.util.Optional;
import rdmabench.agent.client.Link;
import rdmabench.diagnosis.Figures;
import rdmabench.diagnosis.Judge;
import rdmabench.model.Bandwidth;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.Measurement;

/**
 * The result of large writes from one port to another. It has either a measurement or a failure.
 *
 * @param starved whether a busy CPU explains a rate under the pass mark
 */
public record Reading(
        DirectedPair way,
        Link link,
        Judge judge,
        Optional<Measurement> measurement,
        Optional<Finding> failure,
        boolean starved) {
    public double gbps() {
        return measurement.flatMap(Measurement::bandwidth).map(Bandwidth::gbps).orElse(0.0);
    }

    public Reading with(Bandwidth other) {
        return new Reading(way, link, judge, measurement.map(each -> each.withBandwidth(other)), failure, starved);
    }

    public long bytes() {
        return LinkRun.payloadBytes(measurement.stream().toList(), Flow.A_TO_B);
    }

    public boolean isGood() {
        return reaches(judge.passMarkGbps());
    }

    public boolean reaches(double markGbps) {
        return failure.isEmpty() && gbps() >= markGbps;
    }

    /** Whether the figure is low, but says nothing of the link because a busy CPU explains it. */
    public boolean isInconclusive() {
        return starved && failure.isEmpty() && !isGood();
    }

    /** Such as {@code 50.0 Gb/s, 50% of expected}. */
    public String figure() {
        return failure.isPresent()
                ? "failed"
                : Figures.gbps(gbps())
                        + judge.ceiling()
                                .map(ceiling -> ", " + Figures.percent(gbps(), ceiling.gbps()) + " of expected")
                                .orElse("");
    }

    @Override
    public String toString() {
        return way + ": " + figure();
    }
}
