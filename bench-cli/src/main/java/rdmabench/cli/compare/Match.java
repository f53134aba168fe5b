package rdmabench.cli.compare;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import rdmabench.model.Flow;
import rdmabench.model.PortRef;
import rdmabench.model.TestKind;

/**
 * The measurements of all runs that stand for one figure. Either list may be empty, but not both.
 *
 * @param port present if the figure is what this port of a fabric sends ({@code A_TO_B}) or receives ({@code B_TO_A})
 * @param settings those that tell this figure from others of the same test
 * @param baselines one list for each baseline that has the figure
 */
record Match(
        TestKind test,
        Flow flow,
        Optional<PortRef> port,
        Map<String, String> settings,
        List<List<Sample>> baselines,
        List<Sample> latest) {

    /** The sample whose ports and size name the figure. */
    Sample example() {
        return latest.isEmpty() ? baselines.getFirst().getFirst() : latest.getFirst();
    }

    Stream<Sample> all() {
        return Stream.concat(baselines.stream().flatMap(List::stream), latest.stream());
    }

    Optional<PortRef> from() {
        return port.isPresent()
                ? port.filter(_ -> flow == Flow.A_TO_B)
                : Optional.of(example().link().source(flow));
    }

    Optional<PortRef> to() {
        return port.isPresent()
                ? port.filter(_ -> flow == Flow.B_TO_A)
                : Optional.of(example().link().destination(flow));
    }
}
