package rdmabench.diagnosis;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.spec.PortSpec;

/** What one host's inventory shows to be wrong. */
public final class HostFindings {
    private static final long AMPLE_LOCKED_BYTES = 1L << 30;
    /** Too little for the buffers and queues of a default test. */
    private static final long UNWORKABLE_LOCKED_BYTES = 128 << 10;

    private static final double AMPLE_QUOTA = 2;

    private HostFindings() {}

    /** For the whole host. A port that is down, or a device that cannot be opened, fails only if no other port works. */
    public static List<Finding> of(String host, Inventory inventory) {
        List<Finding> findings = new ArrayList<>(ofDevices(host, inventory));
        findings.addAll(ofProcess(host, inventory));
        List<LinkEnd> ends = LinkEnd.all(host, inventory);
        for (LinkEnd end : ends) {
            findings.addAll(PortFindings.of(end));
            findings.addAll(GpuFindings.of(end));
        }
        boolean usable = ends.stream().anyMatch(end -> end.port().isActive());
        return findings.stream()
                .map(finding -> usable && Fault.isAny(finding, Fault.PORT_DOWN, Fault.DEVICE_UNUSABLE)
                        ? finding.withSeverity(Finding.Severity.WARN)
                        : finding)
                .distinct()
                .toList();
    }

    /** Only what bears on a test of this port with host memory. */
    public static List<Finding> of(LinkEnd end) {
        return Stream.concat(PortFindings.of(end).stream(), ofProcess(end.host(), end.inventory()).stream())
                .toList();
    }

    /** The findings that can have caused a test's failure, on the given port or else on the first. */
    public static List<Finding> explaining(RuntimeException failure, String host, Inventory inventory, PortSpec port) {
        Optional<LinkEnd> end = LinkEnd.all(host, inventory).stream()
                .filter(each -> each.port().number() == port.port()
                        && port.device().map(each.adapter().name()::equals).orElse(true))
                .findFirst();
        if (end.isEmpty()) {
            return ofDevices(host, inventory);
        }
        String message = String.valueOf(failure.getMessage());
        boolean unreachable =
                message.contains("RETRY_EXC_ERR") || message.contains("route") || message.contains("RDMA_CM_EVENT");
        return of(end.get()).stream()
                .filter(finding -> Fault.isAny(finding, Fault.PORT_DOWN, Fault.NO_SUBNET_MANAGER, Fault.NO_GID)
                        || (Fault.LOCKED_MEMORY.is(finding) && message.contains("locked-memory"))
                        || (unreachable && Fault.isAny(finding, Fault.NO_IP_ADDRESS, Fault.SHARED_SUBNET)))
                .map(finding -> Fault.LOCKED_MEMORY.is(finding) ? finding.withSeverity(Finding.Severity.FAIL) : finding)
                .toList();
    }

    private static List<Finding> ofDevices(String host, Inventory inventory) {
        List<Finding> findings = new ArrayList<>();
        inventory
                .verbsProblem()
                .ifPresent(problem -> findings.add(Fault.NO_VERBS.on(
                        host,
                        Optional.empty(),
                        "libibverbs is missing or not working",
                        problem,
                        "apt install ibverbs-providers librdmacm1, or dnf install libibverbs librdmacm")));
        for (Inventory.Unusable device : inventory.unusable()) {
            findings.add(Fault.DEVICE_UNUSABLE.on(
                    host,
                    Optional.of(device.device()),
                    "the kernel has this device, but it cannot be opened",
                    device.cause(),
                    "modprobe ib_uverbs, and install ibverbs-providers; give a container --device /dev/infiniband"));
        }
        if (findings.isEmpty() && inventory.adapters().isEmpty()) {
            findings.add(
                    Fault.NO_DEVICE.on(
                            host,
                            Optional.empty(),
                            "there is no RDMA device",
                            "neither libibverbs nor /sys/class/infiniband lists one",
                            "load the driver, such as with modprobe mlx5_ib; give a container --device /dev/infiniband; with no adapter, rdma link add rxe0 type rxe netdev INTERFACE"));
        }
        return findings;
    }

    private static List<Finding> ofProcess(String host, Inventory inventory) {
        List<Finding> findings = new ArrayList<>();
        long locked = inventory
                .lockedMemory()
                .map(memory -> memory.limitBytes().orElse(Long.MAX_VALUE))
                .orElse(Long.MAX_VALUE);
        if (locked < AMPLE_LOCKED_BYTES) {
            Finding finding = Fault.LOCKED_MEMORY.on(
                    host,
                    Optional.empty(),
                    "the locked-memory limit is low, and buffers beyond it cannot be registered",
                    "ulimit -l is " + locked / 1024 + " KiB, and the process lacks CAP_IPC_LOCK",
                    "put '* - memlock unlimited' in /etc/security/limits.conf and log in again; LimitMEMLOCK=infinity for a service; --ulimit memlock=-1 for a container");
            findings.add(locked < UNWORKABLE_LOCKED_BYTES ? finding.withSeverity(Finding.Severity.FAIL) : finding);
        }
        inventory
                .processors()
                .governor()
                .filter(governor -> !governor.equals("performance"))
                .ifPresent(governor -> findings.add(Fault.CPU_GOVERNOR.on(
                        host,
                        Optional.empty(),
                        "the processors may slow down, which lowers message rates and adds latency",
                        "scaling_governor is " + governor,
                        "cpupower frequency-set -g performance")));
        double quota = inventory.processors().quota().orElse(AMPLE_QUOTA);
        if (quota < AMPLE_QUOTA) {
            findings.add(Fault.CPU_QUOTA.on(
                    host,
                    Optional.empty(),
                    "a CPU quota can pause the polling threads",
                    String.format(Locale.ROOT, "the control group allows %.2f processors", quota),
                    "remove the quota, and limit the container with --cpuset-cpus instead"));
        }
        return findings;
    }
}
