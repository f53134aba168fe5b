package rdmabench.cli.hosts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static rdmabench.cli.hosts.Hosts.check;
import static rdmabench.cli.hosts.Hosts.fabric;
import static rdmabench.cli.hosts.Hosts.goodRails;
import static rdmabench.cli.hosts.Hosts.host;
import static rdmabench.cli.hosts.Hosts.ports;
import static rdmabench.cli.hosts.Hosts.reaching;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import rdmabench.cli.check.Judged;
import rdmabench.cli.rig.DescribedHost;
import rdmabench.model.Flow;

/** Hardware that is as its maker built it passes, and the same hardware fails when it carries less than it should. */
@Tag("ideal")
@Tag("slow")
class SharedLimitsTest {
    /** The rig books a shared limit when a request is posted, so its rate holds only over times much longer than the queues. */
    private static final String SHORT_QUEUES = "max_qp_wr = 64\n";

    @Test
    void aLimitThatOnlyShowsUnderFullLoadFails() {
        DescribedHost host = host(goodRails("a", "b"));
        Judged run = check(host, host.with("carries = 120"), "");
        assertThat(run.assertFailed("slow-together").summary()).contains("pass one at a time");
        assertThat(run.failures()).containsOnly("slow-together");
    }

    @Test
    void twoFunctionsOfOnePortMustFillItsWire() {
        DescribedHost spark =
                DescribedHost.fromLab("dgx-spark").replacing("wire_carries = 185", SHORT_QUEUES + "wire_carries = 185");
        assertThat(check(spark, "").assertPassed().document().summary())
                .containsPattern("1[78]\\d\\.\\d Gb/s together");
        check(spark.replacing("wire_carries = 185", "wire_carries = 130"), "").assertFailed("slow-together");
    }

    @Test
    void twoPortsOnOnePcieLinkMustFillIt() {
        String card = goodRails("a", "b") + SHORT_QUEUES + "card = \"dual\"\npcie = \"Gen3 x16\"\n";
        DescribedHost host = host(card).with("carries = 110");
        check(host, "").assertPassed();
        fabric("", host, host, host).assertPassed();
        check(host(card).with("carries = 98"), "").assertFailed("slow-together");
    }

    @Test
    void aBondMustCarryTheSumOfItsMembers() {
        DescribedHost bond = DescribedHost.fromLab("bond-member-dead").replacing("[200000, 0]", "[200000, 200000]");
        Judged run = check(bond.replacing("carries = 195", SHORT_QUEUES + "carries = 390"), "")
                .assertPassed();
        assertThat(run.bandwidth("write", Flow.A_TO_B).gbps()).isCloseTo(390, withinPercentage(2));
        check(bond, "").assertFailed("slow-writes");
    }

    @Test
    void gpuMemoryIsJudgedAgainstItsOwnPath() {
        DescribedHost host = host(
                        "[switches.near]\npcie = \"Gen3 x8\"",
                        "[[gpus]]\nswitch = \"near\"\npcie = \"Gen4 x16\"",
                        goodRails("a") + "switch = \"near\"\npcie = \"Gen4 x16\"\nhost_memory_carries = 55\n")
                .with("modules = [\"nvidia_peermem\"]");
        String options = "--gpu nearest --expect-gbps 50";
        check(host, options).assertPassed();
        check(host.plus("gpu_memory_carries = 55"), options).assertFailed("slow-gpu");
    }

    @Test
    void anAdapterWithNoRcGivesStatus3AndNoPerftestOption() {
        DescribedHost efa = host(ports("efa_0") + "vendor = 0x1d0f\npart = 0xefa1\n" + reaching("cloud", 390));
        for (Judged run : List.of(check(efa, ""), fabric("", efa, efa))) {
            assertThat(run.assertCouldNotRun("EFA").text())
                    .contains("[unsupported]")
                    .doesNotContain("-c UD", "cable");
        }
    }

    @Test
    void aRetryThatDoesNotFitIsReported() {
        DescribedHost slow = host(goodRails("a").replace("97", "60")).with("nic.MEMLOCK_KIB = 3500");
        Judged run = check(slow, "");
        run.assertFailed("slow-writes");
        assertThat(run.text()).contains("[retry-dropped]");
    }
}
