package rdmabench.campaign;

import java.util.Optional;
import rdmabench.agent.client.Link;
import rdmabench.diagnosis.Judge;
import rdmabench.diagnosis.PairResult;
import rdmabench.model.Bandwidth;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.LinkEnd;
import rdmabench.model.Measurement;

/** The result of large writes from one port to another. It has either a measurement or a failure. */
public record Reading(
        DirectedPair pair,
        Link link,
        Judge judge,
        Optional<Measurement> measurement,
        Optional<Finding> failure,
        boolean starved)
        implements PairResult {
    @Override
    public double gbps() {
        return measurement.flatMap(Measurement::bandwidth).map(Bandwidth::gbps).orElse(0.0);
    }

    public Reading with(Bandwidth other) {
        return new Reading(pair, link, judge, measurement.map(each -> each.withBandwidth(other)), failure, starved);
    }

    public long bytes() {
        return LinkRun.payloadBytes(measurement.stream().toList(), Flow.A_TO_B);
    }

    @Override
    public LinkEnd from() {
        return pair.from().end();
    }

    @Override
    public LinkEnd to() {
        return pair.to().end();
    }

    @Override
    public String toString() {
        return describe();
    }
}
