package rdmabench.fabric;

import java.util.Optional;
import rdmabench.agent.client.Link;
import rdmabench.campaign.Judge;
import rdmabench.campaign.LinkRun;
import rdmabench.diagnosis.Figures;
import rdmabench.model.Bandwidth;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.Measurement;

/**
 * How large writes fared one way. It has either a measurement or a failure.
 *
 * @param starved whether the sender spent much of the run waiting for a processor
 */
public record Reading(
        DirectedPair way,
        Link link,
        Judge judge,
        Optional<Measurement> measurement,
        Optional<Finding> failure,
        boolean starved) {
    double gbps() {
        return measurement.flatMap(Measurement::bandwidth).map(Bandwidth::gbps).orElse(0.0);
    }

    long bytes() {
        return LinkRun.payloadBytes(measurement.stream().toList(), Flow.A_TO_B);
    }

    boolean isGood() {
        return failure.isEmpty() && gbps() >= judge.passMarkGbps();
    }

    /** Such as {@code 50.0 Gb/s, 50% of expected}. */
    String figure() {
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
