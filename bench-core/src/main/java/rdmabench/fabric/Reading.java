package rdmabench.fabric;

import java.util.Optional;
import rdmabench.agent.Link;
import rdmabench.document.Bandwidth;
import rdmabench.document.Flow;
import rdmabench.document.Measurement;
import rdmabench.host.Finding;
import rdmabench.judge.Figures;
import rdmabench.judge.Judge;
import rdmabench.judge.LinkRun;

/**
 * How large writes fared one way. It has either a measurement or a failure.
 *
 * @param starved whether the sender spent much of the run waiting for a processor
 */
public record Reading(
        Way way,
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
