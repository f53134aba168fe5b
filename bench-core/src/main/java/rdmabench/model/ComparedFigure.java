package rdmabench.model;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * One figure of a run, compared with its baseline.
 *
 * @param from empty for what a port of a fabric receives, from any partner
 * @param to empty for what a port of a fabric sends, to any partner
 * @param settings those that tell it from the run's other figures of this test, such as the number of QPs
 * @param allowedPercent how much worse it may be: the tolerance or the noise, whichever is larger
 */
public record ComparedFigure(
        TestKind test,
        int sizeBytes,
        Optional<PortRef> from,
        Optional<PortRef> to,
        boolean bothWays,
        Map<String, String> settings,
        Unit unit,
        OptionalDouble baseline,
        OptionalDouble latest,
        OptionalDouble allowedPercent,
        Outcome outcome) {

    /** The unit of {@code baseline} and {@code latest}. */
    public enum Unit {
        GBPS,
        MESSAGES_PER_SECOND,
        US
    }

    /** How the figure was judged. */
    public enum Outcome {
        PASS,
        /** Worse by more than the tolerance, but the samples vary by more than that. It passes. */
        WITHIN_NOISE,
        REGRESSION,
        /** Only the baseline has it. It fails. */
        MISSING,
        /** Only one side has it, and that is allowed. */
        NOT_COMPARED;

        public boolean fails() {
            return this == REGRESSION || this == MISSING;
        }
    }
}
