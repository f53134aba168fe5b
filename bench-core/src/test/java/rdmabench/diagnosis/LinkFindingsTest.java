package rdmabench.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.inventory.Machine;
import rdmabench.model.Ceiling;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.PciSpeed;
import rdmabench.spec.Gid;
import rdmabench.spec.LinkLayer;
import rdmabench.verbs.GidEntry;
import rdmabench.verbs.PortAttributes;

class LinkFindingsTest {
    private static final GidEntry IPV4 = new GidEntry(3, new Gid(0, 0xffffc0000201L), GidEntry.Type.ROCE_V2);

    private Machine a;
    private Machine b;

    @BeforeEach
    void build(@TempDir Path root) {
        a = new Machine(root.resolve("a"));
        b = new Machine(root.resolve("b"));
    }

    private static PortAttributes active(LinkLayer layer, int speedCode, int mtuBytes) {
        return Machine.port(PortAttributes.State.ACTIVE, layer, 2, speedCode, mtuBytes);
    }

    private List<String> findings() {
        return Machine.brief(LinkFindings.of(a.end("a"), b.end("b")));
    }

    private Ceiling ceiling() {
        return Ceilings.of(a.end("a"), b.end("b")).orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({
        "INFINIBAND, 1, 4096, 7.9, WIRE",
        "INFINIBAND, 4, 2048, 31.6, MTU",
        "INFINIBAND, 8, 4096, 39.7, WIRE",
        "INFINIBAND, 16, 4096, 54.2, WIRE",
        "INFINIBAND, 32, 4096, 99.4, WIRE",
        "INFINIBAND, 128, 4096, 397.5, WIRE",
        "INFINIBAND, 256, 4096, 451.2, PCIE",
        "ETHERNET, 4, 1024, 37.0, MTU",
        "ETHERNET, 32, 1024, 92.6, MTU",
        "ETHERNET, 128, 4096, 392.1, WIRE"
    })
    void theCeilingFollowsTheRateTheMtuAndTheSlot(
            LinkLayer layer, int speedCode, int mtuBytes, double gbps, Ceiling.Limit limit) {
        for (Machine machine : List.of(a, b)) {
            machine.with(
                    active(layer, speedCode, mtuBytes),
                    0xffff,
                    layer == LinkLayer.ETHERNET ? new GidEntry[] {IPV4} : new GidEntry[0]);
        }
        assertThat(ceiling().gbps()).isCloseTo(gbps, within(0.06));
        assertThat(ceiling().limit()).isEqualTo(limit);
    }

    @ParameterizedTest
    @CsvSource({"2.5, 8, 1, 14.4", "5, 4, 2, 14.4", "8, 8, 3, 56.4", "16, 16, 4, 225.6", "32, 8, 5, 225.6"})
    void pcieCarriesLessThanItsRawRate(double gigatransfers, int lanes, int generation, double gbps) {
        assertThat(new PciSpeed(gigatransfers, lanes).generation()).isEqualTo(generation);
        assertThat(new PciSpeed(gigatransfers, lanes).payloadGbps()).isCloseTo(gbps, within(0.06));
    }

    @Test
    void theSlowerEndIsBlamed() {
        assertThat(findings()).isEmpty();
        b.with(active(LinkLayer.INFINIBAND, 64, 4096), 0xffff);
        assertThat(findings()).containsExactly("FAIL b rate-below-peer");

        assertThat(ceiling().host()).isEqualTo("b");
    }

    @Test
    void twoLimitedMembersCannotTalk() {
        a.with(active(LinkLayer.INFINIBAND, 128, 4096), 0x7fff);
        assertThat(findings()).isEmpty();
        b.with(active(LinkLayer.INFINIBAND, 128, 4096), 0x7fff);
        assertThat(findings()).containsExactly("FAIL b partition-mismatch");
    }

    @Test
    void roceEndsMustAgree() {
        a.with(active(LinkLayer.ETHERNET, 32, 4096), 0xffff, IPV4);
        assertThat(findings()).containsExactly("FAIL b link-layer-mismatch");
        b.with(
                active(LinkLayer.ETHERNET, 32, 1024),
                0xffff,
                new GidEntry(0, new Gid(0xfe80L << 48, 1), GidEntry.Type.ROCE_V1));
        assertThat(findings())
                .containsExactlyInAnyOrder(
                        "WARN b no-ip-address", "WARN b small-mtu", "WARN b mtu-mismatch", "FAIL b gid-mismatch");
        b.with(active(LinkLayer.ETHERNET, 32, 4096), 0xffff);
        assertThat(findings()).containsExactly("FAIL b no-gid");
    }

    @ParameterizedTest
    @CsvSource({
        "counters/symbol_error, 1, FAIL a link-errors",
        "counters/link_downed, 1, FAIL a link-flap",
        "hw_counters/packet_seq_err, 101, FAIL a retransmission",
        "hw_counters/packet_seq_err, 100, WARN a retransmission"
    })
    void aRisingCounterIsJudgedAndSpoilsTheErrorRate(String counter, String value, String finding) {
        CounterSnapshot before = a.counters();
        a.write(Machine.PORT + "/counters/port_xmit_packets", "1000000");
        assertThat(CounterFindings.of(a.end("a"), before, a.counters(), 0)).isEmpty();
        assertThat(BitErrors.bound(before, a.counters(), 375_000_000_000L).orElseThrow())
                .isCloseTo(1e-12, withinPercentage(1));

        a.write(Machine.PORT + "/" + counter, value);
        assertThat(Machine.brief(CounterFindings.of(a.end("a"), before, a.counters(), 0)))
                .containsExactly(finding);
        assertThat(BitErrors.bound(before, a.counters(), 1000)).isEmpty();
    }

    @Test
    void aStuckOrUnreadableCounterIsNeverHealthy() {
        CounterSnapshot stuck =
                a.write(Machine.PORT + "/counters/symbol_error", "65535").counters();
        assertThat(Machine.brief(CounterFindings.of(a.end("a"), stuck, stuck, 0)))
                .containsExactly("WARN a counter-saturated");
        assertThat(BitErrors.bound(stuck, stuck, 1000)).isEmpty();
        CounterSnapshot blind = a.write(Machine.PORT + "/counters/symbol_error", "N/A (no PMA)")
                .write(Machine.PORT + "/counters/port_rcv_errors", "N/A (no PMA)")
                .counters();
        assertThat(Machine.brief(CounterFindings.of(a.end("a"), blind, blind, 0)))
                .containsExactly("INFO a evidence-unknown");
        assertThat(BitErrors.bound(blind, blind, 1000)).isEmpty();
    }

    @Test
    void theDataCounterIsInWordsOfFourBytes() {
        CounterSnapshot before = a.counters();
        CounterSnapshot after =
                a.write(Machine.PORT + "/counters/port_xmit_data", "1000").counters();
        assertThat(CounterFindings.sentOnCable(before, after, 4000)).contains(true);
        assertThat(CounterFindings.sentOnCable(before, after, 40_000)).contains(false);
    }

    @Test
    void crcErrorsOfTheInterfaceAreLinkErrors() {
        String counter = Machine.CARD + "/net/ens1/statistics/rx_crc_errors";
        CounterSnapshot before = a.write(Machine.PORT + "/gid_attrs/ndevs/0", "ens1")
                .write(counter, "0")
                .counters();

        CounterSnapshot after = a.write(counter, "3").counters();

        assertThat(Machine.brief(CounterFindings.of(a.end("a"), before, after, 0)))
                .containsExactly("FAIL a link-errors");
    }

    @Test
    void oneFunctionMayShareItsCableUnderTwoHostNames() {
        assertThat(a.end("a").mayShareCableWith(b.end("b"))).isTrue();
    }
}
