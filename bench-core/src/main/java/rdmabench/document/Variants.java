package rdmabench.document;

import java.util.Optional;
import rdmabench.model.Measurement;

/** The {@code variant} member of a measurement. Users' scripts match these words, so they never change. */
public final class Variants {
    private static final String GPU_MEMORY = "GPU memory";

    private Variants() {}

    public static Optional<String> of(Measurement measurement) {
        if (measurement.operation() == Measurement.Verb.TCP) {
            return Optional.of(measurement.streams() == 1 ? "1 stream" : measurement.streams() + " streams");
        }
        return of(measurement.memory(), measurement.purpose());
    }

    public static Optional<String> of(Measurement.Memory memory, Measurement.Purpose purpose) {
        Optional<String> words = Optional.ofNullable(
                switch (purpose) {
                    case FIRST_TRY -> null;
                    case TOGETHER -> "all rails at once";
                    case RETEST -> "retest";
                    case RETEST_ALONE -> "retest alone";
                    case INCAST -> "incast";
                    case VERIFIED -> "verified";
                    case UNVERIFIED -> "unverified";
                    case UNDER_LOAD -> "under load";
                    case HALF_OF_TWO_WAY -> "half of two-way";
                });
        return memory == Measurement.Memory.HOST
                ? words
                : Optional.of(GPU_MEMORY + words.map(text -> ", " + text).orElse(""));
    }
}
