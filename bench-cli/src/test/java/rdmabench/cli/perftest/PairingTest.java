package rdmabench.cli.perftest;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Rig;

/** The eight tests on a real RDMA stack, between two of ours and in each role against C perftest. */
@Tag("rxe")
class PairingTest {
    @Test
    void smoke() {
        for (String how : List.of("", " -R")) {
            for (Tool tool : Tool.values()) {
                String line = tool.commandName() + " -n 20" + how;
                Rig.RXE.run(Launch.inProcess(line)).assertSucceeded().client().onlyRow();
            }
        }
    }
}
