package rdmabench.diagnosis;

import java.util.Optional;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortRef;

/** What the rules need to know about large writes from one port to another. */
public interface PairResult {
    LinkEnd from();

    LinkEnd to();

    Judge judge();

    /** 0 if the test failed. */
    double gbps();

    Optional<Finding> failure();

    /** Whether a busy CPU explains a rate under the pass mark. */
    boolean starved();

    default boolean isGood() {
        return reaches(judge().passMarkGbps());
    }

    default boolean reaches(double markGbps) {
        return failure().isEmpty() && gbps() >= markGbps;
    }

    /** Whether the figure is low, but says nothing of the link because a busy CPU explains it. */
    default boolean isInconclusive() {
        return starved() && failure().isEmpty() && !isGood();
    }

    /** Such as {@code 50.0 Gb/s, 50% of expected}. */
    default String figure() {
        return failure().isPresent()
                ? "failed"
                : Figures.gbps(gbps())
                        + judge().ceiling()
                                .map(ceiling -> ", " + Figures.percent(gbps(), ceiling.gbps()) + " of expected")
                                .orElse("");
    }

    /** The two ports, and the figure. */
    default String describe() {
        return PortRef.path(from(), to()) + ": " + figure();
    }
}
