package rdmabench.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.DescribedHost;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.diagnosis.Ceilings;
import rdmabench.model.Ceiling;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.Fault;
import rdmabench.model.LinkEnd;
import rdmabench.model.NearestGpu;

/** Each rule on a host that is healthy by design, and on one where the real fault must still fail. */
@Tag("ideal")
class HostRulesTest {
    private static final String ROCE = "layer = 'Ethernet'; rate = '200 Gb/sec (4X HDR)'";
    private static final String HALF_RATE = "rate = '200 Gb/sec (2X NDR)'";
    private static final String DOWN = "state = 'Polling'";

    private static Examined doctor(DescribedHost host) throws IOException {
        return Examined.run(host, "");
    }

    private static Examined doctor(String... tables) throws IOException {
        return doctor(Hosts.of(tables));
    }

    @ParameterizedTest
    @ValueSource(strings = {"h100-with-front-end", "intel-x722", "one-cable"})
    void aHealthyHostHasNoWarning(String name) throws IOException {
        doctor(DescribedHost.fromLab(name)).assertFinds();
    }

    @Test
    void managementPortsAreShownAndNeverJudged() throws IOException {
        DescribedHost host =
                DescribedHost.fromLab("hgx-b200").replacing("mtu = 512", "mtu = 512\ncounters = { symbol_error = 9 }");
        assertThat(doctor(host).assertFinds().text())
                .containsPattern("mlx5_3:1 .* NVSwitch management\n")
                .contains("14 ports (10 active, 4 NVSwitch management)");
        String bridge = "card = 'bridge'; rate = '10 Gb/sec (1X QDR)'";
        doctor("m0: vpd = { VA = 'MLX:SMDL=SW_MNG' };" + bridge, "m1:" + bridge, "rail")
                .assertFinds();
        doctor("m0: board = 'MT_0000001121'", "rail: board = 'A';" + DOWN).assertFinds("FAIL port-down rail:1");
    }

    @Test
    void portsAreSiblingsByBoardAndNotByChip() throws IOException {
        doctor("a b: board = 'A'", "c: board = 'B';" + HALF_RATE).assertFinds();
        doctor("a b: board = 'A'", "c: board = 'A';" + HALF_RATE).assertFinds("FAIL rate-below-sibling c:1");
    }

    @Test
    void aDeadCardFailsWhenMostCardsOfItsBoardAreUp() throws IOException {
        doctor("a b", "c:" + DOWN).assertFinds("FAIL port-down c:1");
        doctor("a b", "c d:" + DOWN).assertFinds("WARN port-down c:1", "WARN port-down d:1");
        doctor("a b: board = 'A'", "c: board = 'B';" + DOWN).assertFinds("WARN port-down c:1");
        doctor("a: board = 'A'", "c d: board = 'B';" + DOWN).assertFinds("FAIL port-down c:1", "FAIL port-down d:1");
    }

    @Test
    void aFrontEndAloneDoesNotPassAHostWhoseInfinibandIsLost() throws IOException {
        String front = "front: board = 'B'; part = 4125; pcie = 'Gen4 x16';" + ROCE;
        doctor(front, "rail: board = 'A'; pcie = 'Gen5 x16';" + DOWN).assertFinds("FAIL port-down rail:1");
        doctor(front, "spare: board = 'A'; pcie = 'Gen4 x16';" + DOWN).assertFinds("WARN port-down spare:1");
        assertThat(doctor(front, "rail: has_device = false").document().findings())
                .anyMatch(Fault.CARD_WITHOUT_DEVICE::is);
        doctor(front, "rail: driver = 'vfio-pci'").assertFinds();
    }

    @Test
    void aSecondPortWarnsOnlyWhereMostCardsUseTheirs() throws IOException {
        doctor("a0: card = 'a'", "a1: card = 'a';" + DOWN, "b0: card = 'b'", "b1: card = 'b';" + DOWN)
                .assertFinds();
        doctor("a0 a1: card = 'a'", "b0 b1: card = 'b'", "c0: card = 'c'", "c1: card = 'c';" + DOWN)
                .assertFinds("WARN port-down c1:1");
    }

    @Test
    void aSecondaryPortWithNoSubnetManagerFailsWhenItsTwinsHaveOne() throws IOException {
        String storage = "board = 'B';" + HALF_RATE;
        doctor("a: board = 'A'", "s: state = 'Init';" + storage).assertFinds("WARN no-subnet-manager s:1");
        doctor("a: board = 'A'", "r t:" + storage, "s: state = 'Init';" + storage)
                .assertFinds("FAIL no-subnet-manager s:1");
    }

    @Test
    void aCardWithNoDeviceFailsUnlessAGuestOrAContainerExplainsIt() throws IOException {
        doctor("a b", "c: driver = 'vfio-pci'", "d: hidden = 'namespace'", "e: hidden = 'device-node'")
                .assertFinds("WARN device-unusable e");
        DescribedHost broken = Hosts.of("a b", "c: has_device = false");
        doctor(broken).assertFinds("FAIL card-without-device 0000:1d:00.0");
        Examined.run(broken, "-d a,b").assertFinds();
    }

    @Test
    void aFrontEndNeedsNoRoceUnlessItIsNamed() throws IOException {
        DescribedHost host = Hosts.of("rail: board = 'A'", "front: board = 'B'; files.'ports/1/gids/0' = '::';" + ROCE);
        doctor(host).assertFinds();
        Examined.run(host, "-d front").assertFinds("FAIL no-gid front:1");
    }

    @Test
    void aCardAtItsOwnBestPcieLinkPassesAndSharesItsWire() throws IOException {
        DescribedHost spark = DescribedHost.fromLab("dgx-spark");
        Examined examined = doctor(spark).assertFinds();
        assertThat(examined.document().findings()).anyMatch(Fault.PCIE_SETS_CEILING::is);
        LinkEnd first = examined.port("rocep1s0f0:1");
        LinkEnd second = examined.port("roceP2p1s0f0:1");
        assertThat(Ceilings.of(first, first).orElseThrow().gbps()).isCloseTo(112.8, within(0.1));
        assertThat(Ceilings.sharedLimits(first, first).stream().filter(Ceilings.sharedLimits(second, second)::contains))
                .as("only the wire is shared, once in each direction")
                .hasSize(2)
                .allSatisfy(wire -> assertThat(wire.gbps()).isCloseTo(185.2, within(0.1)));
        doctor(spark.replacing("pcie = \"Gen5 x4\"", "pcie = 'Gen5 x2'\ncard_can = 'Gen5 x4'\nslot = 'Gen5 x4'"))
                .assertFinds("FAIL pcie-limits-link rocep1s0f0:1", "FAIL pcie-limits-link roceP2p1s0f0:1");
    }

    @Test
    void twoNarrowSlotsThatFillOneWirePass() throws IOException {
        String half = "card = 'c'; card_can = 'Gen5 x16'; pcie = 'Gen5 x8'";
        doctor("a: attachment = '1';" + half, "b: attachment = '2';" + half).assertFinds();
        doctor("a:" + half).assertFinds("FAIL pcie-limits-link a:1");
    }

    @Test
    void anAdapterInTheChipsetHasNoPcieCeiling() throws IOException {
        LinkEnd port = doctor(DescribedHost.fromLab("intel-x722").replacing("Gen3 x8", "Gen1 x1"))
                .assertFinds()
                .port("irdma0:1");
        assertThat(Ceilings.of(port, port).orElseThrow().limit()).isEqualTo(Ceiling.Limit.WIRE);
    }

    @Test
    void gpuMemoryHasItsOwnPath() throws IOException {
        DescribedHost gb300 = Hosts.of("a: rate = '800 Gb/sec (4X XDR)'; pcie = 'Gen6 x16'; switch = 's'")
                .plus(
                        "[[gpus]]\npcie = 'Gen6 x16'\nswitch = 's'\n[switches.s]\npcie = 'Gen5 x16'\ncard_can = 'Gen6 x16'");
        LinkEnd port = doctor(gb300).assertFinds().port("a:1");
        assertThat(Ceilings.of(port, port).orElseThrow().gbps()).isCloseTo(451.2, within(0.1));
        assertThat(Ceilings.forGpu(port, port).orElseThrow().gbps()).isCloseTo(795.0, within(0.1));
        doctor(gb300.plus("slot = 'Gen6 x16'")).assertFinds("FAIL pcie-limits-link a:1");
    }

    @Test
    void aBondIsJudgedByItsMembers() throws IOException {
        LinkEnd bond = doctor("b: bond_members = [200000, 200000];" + ROCE)
                .assertFinds()
                .port("b:1");
        assertThat(Ceilings.of(bond, bond).orElseThrow().gbps()).isCloseTo(392.1, within(0.1));
        doctor("b: bond_members = [0, 200000];" + ROCE).assertFinds("FAIL bond-member-down b:1");
        doctor("b: bond_members = [200000, 100000];" + ROCE).assertFinds("FAIL rate-below-sibling b:1");
    }

    @Test
    void aGuestReportsNoGpuDistance() throws IOException {
        DescribedHost host = Hosts.of("a").plus("[[gpus]]\nnuma = 1");
        doctor(host).assertFinds("WARN distant-gpu a:1");
        for (String keys : List.of("virtual = true", "virtual = true\narm = true")) {
            Examined guest = Examined.run(host.with(keys), "--verbose").assertFinds();
            assertThat(guest.port("a:1").adapter().gpu().orElseThrow().distance())
                    .isEqualTo(NearestGpu.Distance.UNKNOWN);
            assertThat(guest.text()).doesNotContain("path to GPU");
        }
    }

    @Test
    void aZeroNodeGuidIsNamed() throws IOException {
        doctor("pf", "vf: function_of = 'pf'; node_guid = '0000:0000:0000:0000'")
                .assertFinds("WARN zero-node-guid vf:1");
    }

    @Test
    void pastTroubleIsFoundAndEveryCounterIsSaved() throws IOException {
        Examined examined = Examined.run(
                        Hosts.of(
                                "a: counters = { link_downed = 3 }",
                                "b: hw_counters = { rx_icrc_encapsulated = 2 }",
                                "c: hw_counters = { future_errors = 7 }",
                                "d: files.'hw_counters/ip4RetransSegs' = 5"),
                        "--verbose")
                .assertFinds("WARN past-flaps a:1", "WARN past-errors b:1");
        assertThat(examined.text())
                .contains("0 in 2 known counters; 1 other counter not judged", "ip4RetransSegs 5")
                .doesNotContain("all zero");
        assertThat(examined.document().hosts().getFirst().counterTotals())
                .filteredOn(totals -> totals.device().equals("c"))
                .singleElement()
                .isEqualTo(new CounterSnapshot(
                        "c", 1, Map.of("future_errors", 7L, "link_downed", 0L, "symbol_error", 0L)));
    }

    @Test
    void theUsualLockedMemoryLimitIsNoWarning() {
        for (int mebibytes : List.of(8, 4)) {
            Outcome outcome = Hosts.of("a")
                    .on(Launch.installed("doctor").under("unshare --user prlimit --memlock=" + (mebibytes << 20)))
                    .run();
            assertThat(outcome.assertSucceeded().out())
                    .containsPattern((mebibytes == 8 ? "INFO" : "WARN") + " .*\\[locked-memory]");
        }
    }
}
