package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Ports;
import rdmabench.cli.rig.Rig;
import rdmabench.cli.rig.Running;
import rdmabench.os.Resource;

/** Options whose effect takes a real kernel. */
@Tag("rxe")
class KernelOptionTest {

    /** The low two bits of a class are the ECN field, by which the kernel counts the packets that it receives. */
    @ParameterizedTest
    @CsvSource({"--tclass=96, false", "--tclass=97, true", "-R --tos=97, true", "-R --tclass=97, true"})
    void theTrafficClassReachesTheWire(String options, boolean marked) throws IOException {
        long before = markedPackets();

        Rig.RXE.run(Launch.inProcess("ib_write_bw -s 64 -n 50 " + options)).assertSucceeded();

        assertThat(markedPackets() - before >= 50).isEqualTo(marked);
    }

    private static long markedPackets() throws IOException {
        List<List<String>> table = Files.readAllLines(Path.of("/proc/net/netstat")).stream()
                .filter(line -> line.startsWith("IpExt:"))
                .map(line -> List.of(line.split(" ")))
                .toList();
        return Long.parseLong(table.getLast().get(table.getFirst().indexOf("InECT1Pkts")));
    }

    @Test
    void hugePagesComeFromTheReservedOnes() {
        Launch test = Launch.inProcess("ib_read_bw -n 20 --use_hugepages");

        Rig.RXE.run(test, Launch.inProcess("ib_read_bw")).server().assertFailed(1, "nr_hugepages");
        reserveHugePages(2);
        try (Resource _ = () -> reserveHugePages(0)) {
            Rig.RXE.run(test).assertSucceeded();
        }
    }

    @Test
    void aDeviceOffTheRouteIsRefused() {
        int port = Ports.next();
        try (Running server = Launch.inProcess("ib_read_lat -R -d rxe1 -p " + port)
                        .start()
                        .awaitOutput("Waiting");
                Running _ = Rig.RXE.startClient(Launch.inProcess("ib_read_lat -R"), port)) {
            server.await().assertFailed(1, "-d names rxe1, but RDMA CM reaches the peer through rxe0");
        }
    }

    private static void reserveHugePages(int count) {
        Launch.shell("echo " + count + " >/proc/sys/vm/nr_hugepages").run().assertSucceeded();
    }
}
