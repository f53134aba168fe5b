package rdmabench.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static rdmabench.verbs.PortAttributes.State.ACTIVE;
import static rdmabench.verbs.PortAttributes.State.DOWN;
import static rdmabench.verbs.PortAttributes.State.INIT;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.document.Json;
import rdmabench.inventory.InventoryReader;
import rdmabench.inventory.Machine;
import rdmabench.model.AdapterInfo;
import rdmabench.model.Finding;
import rdmabench.model.Inventory;
import rdmabench.model.NearestGpu;
import rdmabench.model.PciPath;
import rdmabench.model.PciSpeed;
import rdmabench.os.RunException;
import rdmabench.os.Sysfs;
import rdmabench.spec.LinkLayer;
import rdmabench.spec.PortSpec;
import tools.jackson.databind.JsonNode;

class HostFindingsTest {
    private static final String GPU_SLOT = Machine.SWITCH + "/0000:17:01.0";

    private Machine machine;

    @BeforeEach
    void build(@TempDir Path root) {
        machine = new Machine(root);
    }

    private List<Finding> assertFinds(String... expected) {
        List<Finding> findings = HostFindings.of("a", machine.inventory());
        assertThat(Machine.brief(findings)).containsExactlyInAnyOrder(expected);
        return findings;
    }

    @Test
    void aHealthyHostIsReadInFullAndHasNoFinding() {
        AdapterInfo adapter = machine.inventory().adapters().getFirst();
        assertThat(adapter.driver())
                .contains(new AdapterInfo.Driver("mlx5_core", Optional.of("24.10-1.1.4"), Optional.of(true)));
        assertThat(adapter.nodeGuid()).isEqualTo("946d:ae03:00a1:b2c3");
        assertThat(adapter.numaNode()).hasValue(0);
        assertThat(adapter.pci().orElseThrow().links())
                .extracting(PciPath.Hop::address)
                .containsExactly("0000:18:00.0", "0000:17:00.0", "0000:16:00.0", "0000:15:01.0");
        assertThat(adapter.ports().getFirst().rate().orElseThrow()).hasToString("400 Gb/s (4X NDR)");
        assertThat(adapter.ports().getFirst().interfaces().getFirst().ipoibMode())
                .contains("datagram");
        assertFinds();
    }

    @Test
    void withoutSysfsTheEvidenceIsUnknownAndNothingFails(@TempDir Path empty) {
        List<Finding> findings = HostFindings.of(
                "a", InventoryReader.read(new Sysfs(empty), machine.devices, List.of(), Optional.empty()));
        assertThat(Machine.brief(findings)).containsExactly("INFO a evidence-unknown");
        assertThat(findings.getFirst().summary()).isEqualTo("unknown: PCIe link, NUMA node, locked-memory limit");
    }

    @Test
    void aDeviceThatVerbsSkipsIsExplained() {
        machine.devices.clear();
        assertThat(assertFinds("FAIL a device-unusable").getFirst().evidence()).contains("ib_uverbs");
        machine.write("sys/class/infiniband_verbs/uverbs0/ibdev", "mlx5_0");
        assertThat(assertFinds("FAIL a device-unusable").getFirst().evidence())
                .isEqualTo("/dev/infiniband/uverbs0 is missing");
        machine.write("dev/infiniband/uverbs0", "");
        assertThat(assertFinds("FAIL a device-unusable").getFirst().evidence()).contains("provider");
    }

    @Test
    void aSlowLinkAboveTheCardIsFound() {
        machine.train(Machine.SWITCH, "8 GT/s", 8);
        assertThat(assertFinds("FAIL a pcie-limits-link").getFirst().evidence())
                .contains("0000:16:00.0 runs at Gen3 x8, about 56 Gb/s", "Gen5 x16");
        machine.with(Machine.port(ACTIVE, LinkLayer.INFINIBAND, 2, 16, 4096), 0xffff);
        assertFinds("WARN a pcie-downgraded");
    }

    @Test
    void aHypervisorsBridgesAreNotBelieved() {
        machine.train(Machine.ROOT_PORT, "2.5 GT/s PCIe", 1).write("proc/cpuinfo", "flags\t\t: fpu hypervisor lahf_lm");
        assertFinds();
    }

    @Test
    void aVirtualFunctionHasItsCardsLink() {
        String function = Machine.SLOT + "/0000:18:00.2";
        machine.devices.clear();
        machine.pci(function, "0x15b3", "0x020700")
                .train(function, "Unknown", 0)
                .link(function + "/physfn", Machine.CARD)
                .train(Machine.CARD, "16.0 GT/s PCIe", 8)
                .adapter("mlx5_2", function, Machine.port(ACTIVE, LinkLayer.INFINIBAND, 2, 128, 4096));
        assertFinds("FAIL a pcie-limits-link", "WARN a device-unusable");
    }

    @Test
    void aPortInInitHasNoSubnetManager() {
        machine.with(Machine.port(INIT, LinkLayer.INFINIBAND, 2, 128, 4096), 0xffff);
        assertThat(assertFinds("FAIL a no-subnet-manager").getFirst().remedy()).contains("opensm");
    }

    @Test
    void aDownPortFailsAHostOnlyIfNoOtherWorks() {
        machine.with(Machine.port(DOWN, LinkLayer.INFINIBAND, 1, 1, 4096), 0xffff);
        assertFinds("FAIL a port-down");
        addSecondAdapter();
        assertFinds();
        assertThat(HostFindings.ofPort(machine.end("a")).getFirst().evidence()).contains("Polling", "mlx5_1:1");
    }

    @Test
    void aLinkThatTrainedLowFails() {
        machine.with(Machine.port(ACTIVE, LinkLayer.INFINIBAND, 1, 128, 4096), 0xffff);
        addSecondAdapter();
        assertFinds("FAIL a narrow-link", "FAIL a rate-below-sibling");
    }

    private void addSecondAdapter() {
        String function = Machine.SLOT + "/0000:18:00.1";
        machine.pci(function, "0x15b3", "0x020700")
                .adapter("mlx5_1", function, Machine.port(ACTIVE, LinkLayer.INFINIBAND, 2, 128, 4096));
    }

    @Test
    void theProcessesOwnLimitsAreFound() {
        machine.write("proc/self/status", "CapEff:\t0000000000000000\nCpus_allowed_list:\t32-35")
                .write("sys/devices/system/cpu/cpu33/cpufreq/scaling_governor", "powersave")
                .write("proc/self/cgroup", "0::/jobs/one")
                .write("sys/fs/cgroup/jobs/cpu.max", "50000 100000")
                .write("sys/fs/cgroup/jobs/one/cpu.max", "max 100000")
                .write("proc/self/limits", "Max locked memory         65536                65536                bytes");
        assertFinds("WARN a wrong-numa-node", "WARN a cpu-governor", "WARN a cpu-quota", "FAIL a locked-memory");
    }

    @Test
    void theCapabilityLiftsTheLimitOnlyOutsideAUserNamespace() {
        machine.write("proc/self/status", "CapEff:\t0000000000004000")
                .write("proc/self/limits", "Max locked memory         8388608              8388608              bytes");
        machine.write("proc/self/uid_map", "         0          0 4294967295");
        assertFinds();
        machine.write("proc/self/uid_map", "         0       1000          1");
        assertFinds("INFO a locked-memory");
        machine.write("proc/self/limits", "Max locked memory         1048576              1048576              bytes");
        assertFinds("WARN a locked-memory");
    }

    @Test
    void theNearestGpuAndWhatHindersItAreFound() {
        String far = "sys/devices/pci0000:97/0000:97:01.0";
        machine.pci(far, "0x8086", "0x060400")
                .pci(far + "/0000:98:00.0", "0x10de", "0x030200")
                .write(far + "/0000:98:00.0/numa_node", "1");
        assertFinds("WARN a distant-gpu", "INFO a no-peer-memory");

        machine.pci(GPU_SLOT, "0x1000", "0x060400")
                .pci(GPU_SLOT + "/0000:19:00.0", "0x10de", "0x030200")
                .write("sys/module/nvidia_peermem/taint", "OE");
        NearestGpu gpu = machine.inventory().adapters().getFirst().gpu().orElseThrow();
        assertThat(gpu)
                .isEqualTo(new NearestGpu(
                        "0000:19:00.0",
                        "NVIDIA",
                        NearestGpu.Distance.SWITCH,
                        List.of("0000:17:00.0", "0000:16:00.0", "0000:17:01.0"),
                        Optional.empty(),
                        Optional.of(new PciSpeed(32, 16))));
        assertFinds("INFO a evidence-unknown");

        machine.write(Machine.SLOT + "/config", config(0x01))
                .write(Machine.SWITCH + "/config", new byte[4096])
                .write(GPU_SLOT + "/config", config(0x1d));
        machine.write("sys/kernel/iommu_groups/7/type", "DMA-FQ")
                .link(Machine.CARD + "/iommu_group", "sys/kernel/iommu_groups/7");
        assertThat(assertFinds("WARN a acs-redirect", "WARN a iommu-translation")
                        .getFirst()
                        .evidence())
                .startsWith("redirection is on at 0000:17:01.0,");
    }

    /** A bridge's configuration space, with error reporting first and ACS second. */
    private static byte[] config(int acsControl) {
        return ByteBuffer.allocate(4096)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(0x100, 0x14810001)
                .putInt(0x148, 0x0001000d)
                .putShort(0x14e, (short) acsControl)
                .array();
    }

    private List<String> explaining(RunException failure) {
        PortSpec port = new PortSpec(Optional.empty(), 1, OptionalInt.empty(), false, Optional.empty(), false);
        return Machine.brief(HostFindings.explaining(failure, "a", machine.inventory(), port));
    }

    @Test
    void aFailureIsExplainedByItsTypeAndNotByItsWords() {
        machine.write("proc/self/limits", "Max locked memory         8388608              8388608              bytes")
                .write(Machine.CARD + "/infiniband/mlx5_0/board_id", "MT_0000001121");
        assertThat(explaining(new RunException("no route, locked-memory, RETRY_EXC_ERR")))
                .isEmpty();
        RunException pinning = RunException.suspecting(RunException.Suspect.LOCKED_MEMORY, new RunException("failed"));
        assertThat(explaining(new RunException("wrapped", pinning))).containsExactly("FAIL a locked-memory");
        assertThat(explaining(
                        RunException.suspecting(RunException.Suspect.UNREACHABLE_PEER, new RunException("failed"))))
                .containsExactly("WARN a management-port");
    }

    @Test
    void aCardWithNoBridgeAboveItHasNoGpuDistance() {
        String card = "sys/devices/pci0101:00/0101:00:00.0";
        machine.devices.clear();
        machine.pci(card, "0x15b3", "0x020700")
                .adapter("mlx5_1", card, Machine.port(ACTIVE, LinkLayer.INFINIBAND, 2, 128, 4096))
                .pci("sys/devices/pci0001:00/0001:00:00.0", "0x10de", "0x030200");
        assertThat(machine.inventory().adapters().getFirst().gpu().orElseThrow().distance())
                .isEqualTo(NearestGpu.Distance.UNKNOWN);
    }

    @ParameterizedTest
    @CsvSource({"192.0.2.2/24, 0, 2", "192.0.2.2/24, 1, 0", "198.51.100.2/24, 0, 0"})
    void twoPortsInOneSubnetWarnUnlessArpIsStrict(String secondAddress, int arpIgnore, int warnings) {
        addSecondAdapter();
        machine.write(Machine.SLOT + "/0000:18:00.1/net/ibp24s1/dev_port", "0")
                .write("proc/sys/net/ipv4/conf/all/arp_ignore", String.valueOf(arpIgnore));
        // Addresses come from the kernel and not from sysfs, so they are added to the inventory.
        JsonNode inventory = Json.MAPPER.valueToTree(machine.inventory());
        inventory.withArray("/adapters/0/ports/0/interfaces/0/addresses").add("192.0.2.1/24");
        inventory.withArray("/adapters/1/ports/0/interfaces/0/addresses").add(secondAddress);
        assertThat(Machine.brief(HostFindings.of("a", Json.MAPPER.treeToValue(inventory, Inventory.class))))
                .isEqualTo(Collections.nCopies(warnings, "WARN a shared-subnet"));
    }
}
