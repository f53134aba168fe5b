package rdmabench.cli.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static rdmabench.cli.fabric.SimulatedFabric.failures;
import static rdmabench.cli.fabric.SimulatedFabric.hostOf;
import static rdmabench.cli.fabric.SimulatedFabric.port;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import rdmabench.agent.protocol.GpuChoice;
import rdmabench.cli.report.Format;
import rdmabench.cli.report.SavedRun;
import rdmabench.diagnosis.Expectations;
import rdmabench.fabric.FabricSpec.Layout;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.PciSpeed;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;
import rdmabench.verbs.PortAttributes;

class AttributionTest {
    private final SimulatedFabric fabric = new SimulatedFabric(16, 4, 1);

    @Property(tries = 80, seed = "7", shrinking = ShrinkingMode.OFF)
    void everyPlantedFaultIsFoundAndNothingElse(
            @ForAll long seed,
            @ForAll @IntRange(min = 5, max = 33) int hosts,
            @ForAll @IntRange(min = 1, max = 4) int rails,
            @ForAll boolean allPairs,
            @ForAll @IntRange(min = 4, max = 80) int parallel) {
        SimulatedFabric noisy = new SimulatedFabric(hosts, rails, seed);
        noisy.blips = 0.01;
        Set<String> planted = noisy.plant(hosts / 5);
        RunDocument run = noisy.run(allPairs ? Layout.ALL_PAIRS : Layout.QUICK, parallel, Expectations.DEFAULT);
        assertThat(failures(run)).isEqualTo(planted);
        assertThat(run.verdict())
                .isEqualTo(
                        planted.stream().allMatch(fault -> fault.startsWith("host-lost"))
                                ? Verdict.ERROR
                                : Verdict.FAIL);
        assertThat(noisy.widest).isLessThanOrEqualTo(parallel);
    }

    @Property(tries = 40, seed = "8", shrinking = ShrinkingMode.OFF)
    void aHealthyFabricPassesWithTwoPartnersForEachPort(
            @ForAll long seed,
            @ForAll @IntRange(min = 2, max = 33) int hosts,
            @ForAll @IntRange(min = 1, max = 4) int rails) {
        SimulatedFabric noisy = new SimulatedFabric(hosts, rails, seed);
        noisy.blips = 0.02;
        assertThat(noisy.run(Layout.QUICK).verdict()).isEqualTo(Verdict.PASS);
        assertThat(noisy.partners.values())
                .hasSize(hosts * rails)
                .allMatch(met -> met.size() == Math.min(2, hosts - 1));
    }

    @Property(tries = 1, seed = "9", shrinking = ShrinkingMode.OFF)
    void fourThousandPortsAreJudgedAndReported(@ForAll long seed) {
        SimulatedFabric large = new SimulatedFabric(512, 8, seed);
        large.blips = 0.01;
        Set<String> planted = large.plant(40);
        RunDocument run = large.run(Layout.QUICK);
        assertThat(failures(run)).isEqualTo(planted);
        assertThat(Format.HTML.render(List.of(new SavedRun("large", run))).split("<td class=", -1))
                .hasSize(2 * 4096 + 1);
    }

    @Example
    void aPathIsBlamedWhenBothEndsPassWithOthers() {
        fabric.switches = (pair, _) -> pair.from().toString().equals(port(2, 1)) && hostOf(pair.to()) == 10 ? 0.5 : 1;
        RunDocument run = fabric.run(Layout.QUICK);
        assertThat(failures(run)).containsExactly("slow-path fabric");
        assertThat(run.summary()).contains("the path " + port(2, 1) + " -> " + port(10, 1) + " is slow");
    }

    @Example
    void aBadUplinkBlamesNoPortBehindIt() {
        fabric.switches = (pair, _) -> (hostOf(pair.from()) < 4) != (hostOf(pair.to()) < 4) ? 0.5 : 1;
        assertThat(failures(fabric.run(Layout.ALL_PAIRS))).containsExactly("slow-path fabric");
    }

    @Example
    void aPortThatMetOnlyBadPartnersIsStillExamined() {
        List.of(port(1, 0) + " out", port(8, 0) + " out", port(0, 0) + " in")
                .forEach(direction -> fabric.weak.put(direction, 0.5));
        assertThat(failures(fabric.run(Layout.QUICK)))
                .containsExactlyInAnyOrder(
                        "slow-port " + port(1, 0) + " when sending",
                        "slow-port " + port(8, 0) + " when sending",
                        "slow-port " + port(0, 0) + " when receiving");
    }

    @Example
    void aFabricThatIsSlowEverywhereFailsAfterAFewRetests() {
        SimulatedFabric large = new SimulatedFabric(512, 8, 1);
        large.switches = (_, _) -> 0.5;
        assertThat(failures(large.run(Layout.QUICK))).containsExactly("slow-fabric fabric");
        assertThat(large.calls).isLessThan(100);
    }

    @Example
    void aFabricThatIsSlowOnlyWhenAllRunFails() {
        SimulatedFabric large = new SimulatedFabric(512, 8, 1);
        large.switches = (_, running) -> running > 512 ? 0.5 : 1;
        RunDocument run = large.run(Layout.QUICK);
        assertThat(failures(run)).containsExactly("slow-fabric fabric");
        assertThat(run.summary()).contains("pass alone");
        assertThat(large.calls).isLessThan(100);
    }

    @Example
    void congestionOnSomePathsWarns() {
        fabric.switches =
                (pair, running) -> running > 8 && hostOf(pair.from()) == 0 && hostOf(pair.to()) == 8 ? 0.5 : 1;
        RunDocument run = fabric.run(Layout.QUICK);
        assertThat(run.verdict()).isEqualTo(Verdict.PASS);
        assertThat(run.findings()).extracting(Finding::code).contains("slow-under-load");
    }

    @Example
    void twoHostsCannotTellWhichEndIsBad() {
        SimulatedFabric two = new SimulatedFabric(2, 1, 1);
        two.weak.put(port(1, 0) + " in", 0.5);
        assertThat(failures(two.run(Layout.QUICK))).containsExactly("slow-path fabric");
    }

    @Example
    void threeHostsCan() {
        SimulatedFabric three = new SimulatedFabric(3, 1, 1);
        three.weak.put(port(1, 0) + " in", 0.5);
        assertThat(failures(three.run(Layout.QUICK))).containsExactly("slow-port " + port(1, 0) + " when receiving");
    }

    @Example
    void aHalfRateHostIsFoundBehindPartnersThatTrainedAtAQuarter() {
        for (List<Integer> quarter : List.of(List.of(1, 8), List.of(1), List.of(8))) {
            SimulatedFabric masked = new SimulatedFabric(16, 1, 1);
            masked.weak.putAll(Map.of(port(0, 0) + " out", 0.5, port(0, 0) + " in", 0.5));
            quarter.forEach(host -> masked.cards.get(host).getFirst().speedCode = 32);
            RunDocument run = masked.run(Layout.QUICK);
            assertThat(failures(run))
                    .hasSize(quarter.size() + 1)
                    .contains("slow-port " + port(0, 0) + " in both directions");
            assertThat(run.findings())
                    .filteredOn(Fault.SLOW_PORT::is)
                    .singleElement()
                    .satisfies(finding -> assertThat(finding.evidence())
                            .doesNotContain(quarter.stream().map(Models::name).toList()));
        }
    }

    @Example
    void aHostThatIsSlowOnlyUnderLoadIsFoundBehindSlowPartners() {
        fabric.overloaded.add(Models.name(0));
        List.of(1, 8).forEach(host -> fabric.cards.get(host).forEach(card -> card.speedCode = 32));
        assertThat(failures(fabric.run(Layout.QUICK))).hasSize(9).contains("slow-host gpu000 in both directions");
    }

    @Example
    void aHostWithAFaultOnAnotherRailIsNotChosenAsAPartner() {
        fabric.weak.put(port(0, 0) + " out", 0.5);
        List.of(2, 15).forEach(host -> fabric.cards.get(host).get(3).speedCode = 32);
        assertThat(fabric.run(Layout.QUICK).findings())
                .filteredOn(Fault.SLOW_PORT::is)
                .singleElement()
                .satisfies(finding -> assertThat(finding.evidence())
                        .contains("gpu003", "gpu014")
                        .doesNotContain("gpu002", "gpu015"));
    }

    @Example
    void aPortWithNoEqualIsNotProved() {
        olderModelExcept(3);
        RunDocument run = fabric.run(Layout.QUICK);
        assertThat(run.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(run.summary()).contains(port(3, 0), "not proved");
        assertThat(run.findings())
                .filteredOn(Fault.NOT_PROVED::is)
                .extracting(Finding::place)
                .containsExactly(port(3, 0));
        assertThat(fabric.run(Layout.QUICK, 99, new Expectations(90, OptionalDouble.of(180), OptionalDouble.empty()))
                        .verdict())
                .isEqualTo(Verdict.PASS);
    }

    @Example
    void twoFastPortsProveEachOther() {
        olderModelExcept(3, 12);
        assertThat(fabric.run(Layout.QUICK).verdict()).isEqualTo(Verdict.PASS);
        fabric.weak.put(port(12, 0) + " in", 0.6);
        assertThat(failures(fabric.run(Layout.QUICK))).containsExactly("slow-path fabric");
    }

    private void olderModelExcept(Integer... hosts) {
        IntStream.range(0, 16).filter(host -> !List.of(hosts).contains(host)).forEach(host -> {
            fabric.cards.get(host).getFirst().speedCode = 64;
            fabric.cards.get(host).getFirst().partId = 4123;
        });
    }

    @Example
    void portsThatShareALinkAreProvedInAFewExtraRounds() {
        SimulatedFabric shared = new SimulatedFabric(64, 4, 1);
        shared.cards.forEach(cards -> cards.forEach(card -> card.sharesUplink = true));
        assertThat(shared.run(Layout.QUICK).verdict()).isEqualTo(Verdict.PASS);
        assertThat(shared.calls)
                .as("one pair, two rounds each way, and two calls a rail")
                .isEqualTo(1 + 4 + 2 * 4);

        shared.weak.put(port(9, 2) + " in", 0.6);
        assertThat(failures(shared.run(Layout.QUICK))).containsExactly("slow-port " + port(9, 2) + " when receiving");
    }

    @Example
    void twoFunctionsOnOneWirePassUnlessOneIsSlow() {
        SimulatedFabric sparks = new SimulatedFabric(4, 2, 1);
        sparks.cards.forEach(cards -> cards.forEach(card -> {
            card.cardNumber = 0;
            card.speedCode = 64;
            card.bestPcie = new PciSpeed(32, 4);
            card.pcie = card.bestPcie;
        }));
        assertThat(sparks.run(Layout.QUICK).verdict()).isEqualTo(Verdict.PASS);

        sparks.weak.put(port(2, 1) + " out", 0.89);
        assertThat(failures(sparks.run(Layout.QUICK))).containsExactly("slow-port " + port(2, 1) + " when sending");
    }

    @Example
    void partnersThatShareALinkDoNotHideASlowHost() {
        fabric.overloaded.add(Models.name(0));
        List.of(1, 8).forEach(host -> fabric.cards.get(host).forEach(card -> card.sharesUplink = true));
        assertThat(failures(fabric.run(Layout.QUICK))).containsExactly("slow-host gpu000 in both directions");
    }

    @Example
    void aBusyCpuNeitherBlamesAPortNorProvesIt() {
        fabric.busy.put(Models.name(5), 1.0);
        RunDocument run = fabric.run(Layout.QUICK);
        assertThat(run.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(failures(run)).isEmpty();
        assertThat(run.summary()).contains(port(5, 0), "not proved");
        assertThat(run.findings())
                .filteredOn(Fault.BUSY_PROCESSOR::is)
                .extracting(Finding::host)
                .containsExactly("gpu005");

        fabric.weak.put(port(5, 1) + " in", 0.5);
        assertThat(failures(fabric.run(Layout.QUICK))).containsExactly("slow-port " + port(5, 1) + " when receiving");
    }

    @Example
    void aFabricWhoseHostsAreAllBusyIsNotProved() {
        IntStream.range(0, 16).forEach(host -> fabric.busy.put(Models.name(host), 1.0));
        assertThat(fabric.run(Layout.QUICK).verdict()).isEqualTo(Verdict.ERROR);
        assertThat(fabric.calls).isLessThan(60);
    }

    @Example
    void incastAboveTheWireWarns() {
        fabric.incast = pair -> pair.to().toString().equals(port(3, 1)) ? 1.5 : 1;
        assertThat(fabric.run(Layout.INCAST).findings())
                .filteredOn(Fault.ABOVE_THE_WIRE::is)
                .extracting(Finding::place)
                .containsExactly(port(3, 1));
    }

    @Example
    void theOddOnesAreFlagged() {
        fabric.cards.get(0).get(0).firmware = "28.36.1010";
        fabric.cards.get(1).get(1).mtuBytes = 2048;
        fabric.cards.get(2).get(2).pcie = new PciSpeed(32, 8);
        RunDocument run = fabric.run(Layout.QUICK);
        assertThat(run.findings().stream()
                        .filter(Fault.ODD_ONE_OUT::is)
                        .map(finding -> finding.place() + " " + finding.summary()))
                .containsExactly(
                        port(0, 0) + " its firmware is 28.36.1010, where the usual one is 28.39.1002",
                        port(1, 1) + " its MTU is 2048, where the usual one is 4096",
                        port(2, 2) + " its PCIe link is Gen5 x8, where the usual one is Gen5 x16");
        assertThat(failures(run)).containsExactly("pcie-limits-link " + port(2, 2));
    }

    @Example
    void aMajorityThatTrainedLowFailsUnlessItsRateIsExpected() {
        fabric.cards.stream().skip(1).flatMap(List::stream).forEach(card -> card.speedCode = 64);
        assertThat(failures(fabric.run(Layout.QUICK)))
                .hasSize(60)
                .allMatch(failure -> failure.startsWith("rate-below-peer"));
        assertThat(fabric.run(Layout.QUICK, 99, new Expectations(90, OptionalDouble.of(180), OptionalDouble.empty()))
                        .verdict())
                .isEqualTo(Verdict.PASS);
    }

    @Example
    void railsSurviveAMissingAdapterAndOtherNames() {
        fabric.cards.getFirst().remove(1);
        IntStream.range(0, 3).forEach(index -> fabric.cards.getFirst().get(index).name = "mlx5_" + index);
        fabric.cards.get(5).forEach(card -> card.name = card.name.replace("mlx5_", "ibp"));
        RunDocument run = fabric.run(Layout.QUICK);
        assertThat(failures(run)).containsExactly("missing-port gpu000");
        assertThat(run.summary()).contains("rail mlx5_1:1");
        assertThat(fabric.partners.values()).hasSize(63).allMatch(met -> met.size() == 2);
    }

    @Example
    void aDownPortFailsEvenIfItIsDownOnEveryHost() {
        fabric.cards.forEach(cards -> cards.getLast().state = PortAttributes.State.DOWN);
        assertThat(failures(fabric.run(Layout.QUICK)))
                .hasSameSizeAs(fabric.cards)
                .allMatch(failure -> failure.startsWith("port-down"));
        fabric.cards.forEach(cards -> cards.getLast().state = PortAttributes.State.ACTIVE);
        fabric.cards.get(3).getFirst().state = PortAttributes.State.DOWN;
        assertThat(failures(fabric.run(Layout.QUICK))).containsExactly("port-down " + port(3, 0));
    }

    @Example
    void incastJudgesTheSumAndTheShares() {
        fabric.incast = pair -> pair.to().toString().equals(port(3, 1))
                ? 0.4
                : pair.to().toString().equals(port(4, 0)) && hostOf(pair.from()) == 9 ? 0.4 : 1.05;
        RunDocument run = fabric.run(Layout.INCAST);
        assertThat(failures(run)).containsExactly("incast-collapse " + port(3, 1));
        assertThat(run.findings().stream().filter(Fault.INCAST_UNFAIR::is))
                .singleElement()
                .satisfies(finding -> {
                    assertThat(finding.place()).isEqualTo(port(4, 0));
                    assertThat(finding.evidence()).startsWith(port(9, 0));
                });
    }

    @Example
    void gpuMemoryIsJudgedOnThePortsThatPassedInHostMemory() {
        fabric.gpu = Optional.of(GpuChoice.of("nearest"));
        fabric.distantGpus.add(port(5, 2));
        fabric.weak.put(port(6, 1) + " out", 0.5);
        assertThat(failures(fabric.run(Layout.QUICK)))
                .containsExactlyInAnyOrder(
                        "slow-gpu " + port(5, 2) + " in both directions", "slow-port " + port(6, 1) + " when sending");
    }

    @Test
    void aSlowHostDoesNotHideCorruptData() {
        fabric.overloaded.add(Models.name(3));
        fabric.corruptOnce.add(SimulatedFabric.port(3, 1));
        assertThat(fabric.run(Layout.QUICK).findings())
                .filteredOn(Finding::fails)
                .extracting(Finding::code)
                .containsExactlyInAnyOrder("slow-host", "corrupt-data");
    }
}
