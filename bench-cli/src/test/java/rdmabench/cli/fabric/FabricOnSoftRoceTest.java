package rdmabench.cli.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import rdmabench.cli.check.Judged;
import rdmabench.cli.check.Served;
import rdmabench.cli.rig.Launch;

/** Three Soft-RoCE devices, each on a cable of its own to one router. Their addresses are all local, so rules keep the packets on the cables. */
@Tag("rxe")
@Tag("slow")
@Order(Integer.MAX_VALUE - 1) // Late, as RDMA CM holds its devices open, so they cannot be removed.
class FabricOnSoftRoceTest {
    @BeforeAll
    static void cable() {
        Launch.shell("""
                echo 1 >/proc/sys/net/ipv4/ip_forward
                ip -batch - <<END
                $(for i in 1 2 3; do echo "
                  link add node$i mtu 9000 address 02:00:00:00:01:0$i type veth peer cable$i mtu 9000 address 02:00:00:00:02:0$i
                  address add 198.51.100.$i/24 dev node$i
                  link set node$i up
                  link set cable$i up
                  rule add pref 10 iif node$i lookup local
                  rule add pref 15 iif cable$i lookup 120
                  rule add pref 20 from 198.51.100.$i to 198.51.100.0/24 lookup 11$i
                  route add 198.51.100.0/24 dev node$i table 11$i
                  route add 198.51.100.$i dev cable$i table 120
                  neighbour add 198.51.100.$i lladdr 02:00:00:00:01:0$i dev cable$i"
                  for j in 1 2 3; do echo "neighbour add 198.51.100.$j lladdr 02:00:00:00:02:0$i dev node$i"; done
                done)
                END
                for i in 1 2 3; do rdma link add leaf$i type rxe netdev node$i; done
                """).run().assertSucceeded();
    }

    @Test
    void passesOverThreeDevices() {
        try (Served a = serve(1);
                Served b = serve(2);
                Served c = serve(3)) {
            Launch fabric = Launch.inProcess("fabric --launch none --timeout 60")
                    .with(
                            "--token-file",
                            Served.TOKEN_FILE,
                            "--hosts",
                            Stream.of(a, b, c)
                                    .map(agent -> "127.0.0.1:" + agent.port())
                                    .collect(Collectors.joining(",")));
            Judged run = Judged.run(fabric).assertPassed();
            assertThat(run.document().links()).hasSize(3).allSatisfy(link -> {
                assertThat(link.settings()).containsEntry("connection", "RDMA CM");
                assertThat(link.measurements()).hasSize(2);
            });
            assertThat(run.document().hosts())
                    .allMatch(host -> host.counterChanges().stream()
                            .anyMatch(change -> change.name().equals("rcvd_pkts")));
        }
    }

    private static Served serve(int node) {
        return Served.start(Launch.inProcess("serve -d leaf" + node), "127.0.0.1");
    }
}
