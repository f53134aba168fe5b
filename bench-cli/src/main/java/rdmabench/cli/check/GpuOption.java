package rdmabench.cli.check;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import rdmabench.agent.protocol.GpuChoice;
import rdmabench.spec.MemorySpec;

/** The option that measures GPU memory beside host memory. */
public final class GpuOption {
    @Option(
            names = "--gpu",
            paramLabel = "N|nearest",
            description =
                    "Also measure writes in GPU memory. Each host uses GPU number N, or the GPU nearest to the adapter.")
    private @Nullable String gpu;

    public Optional<MemorySpec.Location> toSpec() {
        return Optional.ofNullable(gpu).map(GpuChoice::of);
    }
}
