package rdmabench.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.os.Affinity;
import rdmabench.os.Sysfs;
import rdmabench.os.Topology;
import rdmabench.spec.Placement;

/** On a host with two nodes, whose adapter is on the second. */
class NumaPlacementTest {
    @TempDir
    Path root;

    private void write(String path, String text) throws IOException {
        Files.createDirectories(root.resolve(path).getParent());
        Files.writeString(root.resolve(path), text);
    }

    @ParameterizedTest
    @CsvSource({
        "0-3, 1, 2, '0-1,3'",
        "0-3, 2, '', 2-3",
        "0-3, 2, 0-1, 2-3",
        "0-3, 2, 0-2, 2",
        "0-3, 1, '', 0-3",
        "0-1, 2, '', 0-1"
    })
    void theWatchdogKeepsOffPinnedLoops(String inherited, int threads, String pinned, String expected) {
        Placement placement = new Placement(
                threads,
                Affinity.parseList(pinned).stream().boxed().toList(),
                OptionalInt.empty(),
                false,
                Placement.Share.ALL);

        CpuPlan plan =
                CpuPlan.choose(placement, "mlx5_0", new Topology(new Sysfs(root)), Affinity.parseList(inherited), 0);

        assertThat(plan.cpusOfWatchdog()).isEqualTo(Affinity.parseList(expected));
    }

    @ParameterizedTest
    @CsvSource({
        "0-7, , true, ALL, 4-7",
        "0-7, , false, ALL, 0-7",
        "0-7, 0, true, ALL, 0-3",
        "1-2, , true, ALL, 1-2",
        "3-4, , true, ALL, 4",
        "0-7, , true, FIRST_HALF, 4-5",
        "0-7, , true, SECOND_HALF, 6-7",
        "3-4, , true, FIRST_HALF, 3",
        "4, , true, FIRST_HALF, 4"
    })
    void theLoopRunsOn(String inherited, Integer node, boolean followAdapter, Placement.Share share, String expected)
            throws IOException {
        write("sys/devices/system/node/node0/cpulist", "0-3");
        write("sys/devices/system/node/node1/cpulist", "4-7");
        write("sys/class/infiniband/mlx5_0/device/numa_node", "1");
        Placement placement = new Placement(
                1, List.of(), node == null ? OptionalInt.empty() : OptionalInt.of(node), followAdapter, share);

        CpuPlan plan =
                CpuPlan.choose(placement, "mlx5_0", new Topology(new Sysfs(root)), Affinity.parseList(inherited), 0);

        assertThat(plan.cpusOfThread(0)).isEqualTo(Affinity.parseList(expected));
    }
}
