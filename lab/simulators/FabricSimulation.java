package rdmabench.cli.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import rdmabench.cli.Console;
import rdmabench.cli.report.Format;
import rdmabench.cli.report.SavedRun;
import rdmabench.document.Json;
import rdmabench.fabric.FabricSpec;
import rdmabench.model.RunDocument;

/** Runs a simulated fabric and writes every report. The arguments are in {@code lab/simulate}. */
public final class FabricSimulation {
    private FabricSimulation() {}

    public static void main(String[] arguments) throws IOException {
        SimulatedFabric fabric = new SimulatedFabric(Integer.parseInt(arguments[0]), 8, 1);
        fabric.blips = 0.001;
        Set<String> planted = fabric.plant(Integer.parseInt(arguments[2]));
        RunDocument run = fabric.run(FabricSpec.Layout.valueOf(arguments[1]));
        Files.writeString(Path.of(arguments[3], "run.json"), Json.write(run));
        for (Format format : Format.values()) {
            Files.writeString(
                    Path.of(arguments[3], "run." + format.name().toLowerCase(Locale.ROOT)),
                    format.render(List.of(new SavedRun("run", run))));
        }
        System.out.println(FabricText.of(run, Console.standard()));
        assertThat(SimulatedFabric.failures(run)).isEqualTo(planted);
    }
}
