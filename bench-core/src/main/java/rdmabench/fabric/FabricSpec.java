package rdmabench.fabric;

import static rdmabench.spec.InvalidSpecException.require;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import rdmabench.agent.protocol.TrafficClass;
import rdmabench.diagnosis.Expectations;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortChoice;
import rdmabench.spec.MemorySpec;

/**
 * What the user asked of a fabric test.
 *
 * @param parallel the most pairs that run at once
 * @param ports those to test on every host; empty for all that are in use
 * @param gpu the memory for a second pass
 */
public record FabricSpec(
        Layout pattern,
        int parallel,
        List<PortChoice> ports,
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

    boolean wants(LinkEnd end) {
        return ports.isEmpty()
                || ports.stream()
                        .anyMatch(choice ->
                                choice.allows(end.adapter().name(), end.port().number()));
    }
}
