package rdmabench.fabric;

import static rdmabench.spec.InvalidSpecException.require;

import java.util.Locale;
import java.util.Optional;
import rdmabench.diagnosis.Expectations;
import rdmabench.model.PortScope;
import rdmabench.model.TrafficClass;
import rdmabench.spec.MemorySpec;

/**
 * What the user asked of a fabric test.
 *
 * @param parallel the most pairs that run at once
 * @param scope applies to every host
 * @param gpu the memory for a second pass
 */
public record FabricSpec(
        Layout pattern,
        int parallel,
        PortScope scope,
        TrafficClass traffic,
        Expectations expectations,
        Optional<MemorySpec.Location> gpu) {
    /** Who sends to whom. {@code INCAST} runs {@code QUICK} first, so that a slow port is not taken for congestion. */
    public enum Layout {
        QUICK,
        ALL_PAIRS,
        INCAST;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    public FabricSpec {
        require(parallel >= 1, "--parallel must be at least 1");
        require(pattern != Layout.INCAST || parallel >= 2, "incast needs a --parallel of at least 2");
    }
}
