package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import rdmabench.cli.rig.DescribedHost;
import rdmabench.cli.rig.Outcome;

/** Faults of IP, on a link whose RDMA ports are healthy. */
@Tag("ideal")
class NetworkFindingsTest {
    /** Both ports have the address of the loopback interface, so that TCP can connect. */
    private static final DescribedHost HOST = DescribedHost.of("""
            [[ports]]
            names = ["a", "b"]
            layer = "Ethernet"
            network = "lab"
            carries = 392
            files."ports/1/gids/0" = "::ffff:127.0.0.1"
            files."ports/1/gid_attrs/ndevs/0" = "lo"
            """);

    /** TCP over the kernel's loopback stays far below half of 392 Gb/s. */
    @Test
    @Tag("slow")
    void tcpFarBelowRdmaWarns() {
        assertThat(HOST.installed("check --loopback --tcp").run().out()).containsPattern("WARN .*\\[slow-tcp]");
    }

    /** The first two calls move both QPs to INIT, and the third connects one. */
    @Test
    void aQpThatCannotConnectFails() {
        Outcome outcome = HOST.installed("check --loopback -d a --remote-dev b")
                .nic("FAIL_VERB=modify_qp:110:3")
                .run();
        assertThat(outcome.status()).as("the status of %s", outcome).isOne();
        assertThat(outcome.out()).contains("[connection-failed]");
    }
}
