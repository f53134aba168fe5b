package rdmabench.diagnosis;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Hint;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortChoice;
import rdmabench.model.PortScope;
import rdmabench.os.RunException;
import rdmabench.spec.PortSpec;

/** What one host's inventory shows to be wrong. */
public final class HostFindings {
    private static final long AMPLE_LOCKED_BYTES = 1L << 30;
    /** Enough for every default run of check, soak and fabric. */
    private static final long USUAL_LOCKED_BYTES = 8 << 20;

    /** Too little for the buffers and queues of a default test. */
    private static final long UNWORKABLE_LOCKED_BYTES = 128 << 10;

    private static final double AMPLE_QUOTA = 2;

    private HostFindings() {}

    /** Every finding for a host, and for those of its ports that {@link #isJudged}. */
    public static List<Finding> of(String host, Inventory inventory, PortScope scope) {
        List<LinkEnd> judged = LinkEnd.all(host, inventory).stream()
                .filter(end -> isJudged(end, scope))
                .toList();
        boolean anyActive = judged.stream().anyMatch(end -> end.port().isActive());
        List<Finding> findings = new ArrayList<>(ofDevices(host, inventory, scope, anyActive));
        findings.addAll(ofAbsentPorts(host, inventory, scope));
        for (LinkEnd end : judged) {
            if (end.port().isActive()) {
                findings.addAll(ofPort(end, scope));
                findings.addAll(GpuFindings.of(end));
            } else {
                findings.addAll(InactivePorts.findingsOf(end, judged, scope));
            }
        }
        if (!anyActive && findings.stream().noneMatch(Finding::fails)) {
            findings.add(Fault.NO_DEVICE.on(
                    host,
                    Optional.empty(),
                    "there is no port that can lead to another host",
                    "each port manages the NVSwitches, was left out, or is unused on the good host",
                    "check that the network cards are in lspci, and that their driver is loaded"));
        }
        findings.addAll(ofProcess(host, inventory));
        return findings.stream().distinct().toList();
    }

    /** The same, for every port. */
    public static List<Finding> of(String host, Inventory inventory) {
        return of(host, inventory, PortScope.ALL);
    }

    /** False for a management port, a port that the user left out, and an inactive port that the good host does not use. */
    public static boolean isJudged(LinkEnd end, PortScope scope) {
        return scope.allows(end)
                && !PortRoles.isManagement(end)
                && (scope.names(end) || !LikeFindings.showsUnused(scope, end));
    }

    /** One port's own findings, whatever its state. A port that is down fails. */
    public static List<Finding> ofPort(LinkEnd end) {
        return PortRoles.isManagement(end) ? List.of() : PortFindings.of(end);
    }

    /** The same, with its differences from the good host. A finding that is by design becomes a note. */
    public static List<Finding> ofPort(LinkEnd end, PortScope scope) {
        if (PortRoles.isManagement(end)) {
            return List.of();
        }
        return Stream.concat(
                        PortFindings.of(end).stream()
                                .map(finding -> LikeFindings.excuses(scope, end, finding)
                                                || isFrontEndWithoutRoce(end, scope, finding)
                                        ? finding.withSeverity(Finding.Severity.INFO)
                                        : finding),
                        LikeFindings.of(scope, end).stream())
                .toList();
    }

    /** A front-end port often has RoCE turned off, or its address in another network namespace. */
    private static boolean isFrontEndWithoutRoce(LinkEnd end, PortScope scope, Finding finding) {
        return Fault.isAny(finding, Fault.NO_GID, Fault.NO_IP_ADDRESS)
                && !scope.names(end)
                && !LikeFindings.expects(scope, end)
                && PortRoles.isSecondary(end);
    }

    /** Only what affects a test of this port with host memory. */
    public static List<Finding> of(LinkEnd end) {
        return Stream.concat(ofPort(end).stream(), ofProcess(end.host(), end.inventory()).stream())
                .toList();
    }

    /** The findings that can have caused a test's failure, on the given port or else on the first. */
    public static List<Finding> explaining(RuntimeException failure, String host, Inventory inventory, PortSpec port) {
        Optional<LinkEnd> end = LinkEnd.all(host, inventory).stream()
                .filter(each -> each.port().number() == port.port()
                        && port.device().map(each.adapter().name()::equals).orElse(true))
                .findFirst();
        if (end.isEmpty()) {
            return ofDevices(host, inventory, PortScope.ALL, false);
        }
        Predicate<RunException.Suspect> suspected =
                suspect -> failure instanceof RunException run && run.suspects(suspect);
        boolean unreachable = suspected.test(RunException.Suspect.UNREACHABLE_PEER);
        List<Finding> causes = new ArrayList<>();
        if (unreachable && PortRoles.isManagement(end.get())) {
            causes.add(Fault.MANAGEMENT_PORT.on(
                    end.get(),
                    "this port manages the NVSwitches, and leads to no other host",
                    "its board is " + end.get().board(),
                    "test another device; rdmabench doctor lists them"));
        }
        for (Finding finding : of(end.get())) {
            if (Fault.preventsTraffic(finding)
                    || Fault.ZERO_NODE_GUID.is(finding)
                    || (unreachable && Fault.isAny(finding, Fault.NO_IP_ADDRESS, Fault.SHARED_SUBNET))) {
                causes.add(finding);
            } else if (Fault.LOCKED_MEMORY.is(finding) && suspected.test(RunException.Suspect.LOCKED_MEMORY)) {
                causes.add(finding.withSeverity(Finding.Severity.FAIL));
            }
        }
        return causes;
    }

    /** Ports that the user named or the good host has, and cards that should have a port. */
    private static List<Finding> ofAbsentPorts(String host, Inventory inventory, PortScope scope) {
        List<LinkEnd> ends = LinkEnd.all(host, inventory);
        List<Finding> findings = new ArrayList<>(LikeFindings.missing(host, inventory, scope));
        if (scope.named().isEmpty() && (scope.like().isEmpty() || !findings.isEmpty())) {
            for (Inventory.CardWithoutDevice card : inventory.cardsWithoutDevice()) {
                Finding finding = Fault.CARD_WITHOUT_DEVICE.on(
                        host,
                        Optional.of(card.address()),
                        "the card is on the PCI bus, but has no RDMA device",
                        card.driver().map(driver -> "its driver is " + driver).orElse("no driver is bound to it")
                                + card.twin()
                                        .map(twin -> "; a card of the same model is " + twin)
                                        .orElse("; its PCI class is InfiniBand"),
                        "look for " + card.address()
                                + " in dmesg; power-cycle the host, and replace the card if that does not help");
                findings.add(
                        scope.like().isPresent()
                                ? finding
                                : finding.withHint(Hint.Option.LIKE, InactivePorts.IF_UNUSED));
            }
        }
        for (PortChoice choice : scope.named()) {
            if (ends.stream()
                            .noneMatch(end -> choice.allows(
                                    end.adapter().name(), end.port().number()))
                    && inventory.unusable().stream()
                            .noneMatch(device -> choice.device().equals(Optional.of(device.device())))) {
                findings.add(
                        Fault.MISSING_PORT.on(
                                host,
                                Optional.of(choice.toString()),
                                "this host has no such port",
                                ends.isEmpty()
                                        ? "it has no ports"
                                        : "it has "
                                                + ends.stream()
                                                        .map(LinkEnd::portName)
                                                        .collect(Collectors.joining(", ")),
                                "check the name; if it is right, look for the card in lspci, and for its driver's errors in dmesg"));
            }
        }
        return findings;
    }

    /** A container is often given only some devices. So one that cannot be opened only warns, if another port works. */
    private static List<Finding> ofDevices(String host, Inventory inventory, PortScope scope, boolean anyActive) {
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
            Finding finding = Fault.DEVICE_UNUSABLE.on(
                    host,
                    Optional.of(device.device()),
                    "the kernel has this device, but it cannot be opened",
                    device.cause(),
                    "modprobe ib_uverbs, and install ibverbs-providers; give a container --device /dev/infiniband");
            if (scope.named().isEmpty()) {
                findings.add(anyActive ? finding.withSeverity(Finding.Severity.WARN) : finding);
            } else if (scope.named().stream()
                    .anyMatch(choice -> choice.device().equals(Optional.of(device.device())))) {
                findings.add(finding);
            }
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
                    locked < USUAL_LOCKED_BYTES
                            ? "the locked-memory limit is too low for default tests"
                            : "locked memory is limited: enough for default tests, but not for large buffers",
                    "ulimit -l is " + locked / 1024 + " KiB, and the process lacks CAP_IPC_LOCK",
                    "put '* - memlock unlimited' in /etc/security/limits.conf and log in again; LimitMEMLOCK=infinity for a service; --ulimit memlock=-1 for a container");
            findings.add(finding.withSeverity(
                    locked < UNWORKABLE_LOCKED_BYTES
                            ? Finding.Severity.FAIL
                            : locked < USUAL_LOCKED_BYTES ? Finding.Severity.WARN : Finding.Severity.INFO));
        }
        inventory
                .processors()
                .governor()
                .filter(governor -> !governor.equals("performance"))
                .ifPresent(governor -> findings.add(Fault.CPU_GOVERNOR.on(
                        host,
                        Optional.empty(),
                        "the CPUs may slow down, which lowers message rates and adds latency",
                        "scaling_governor is " + governor,
                        "cpupower frequency-set -g performance")));
        double quota = inventory.processors().quota().orElse(AMPLE_QUOTA);
        if (quota < AMPLE_QUOTA) {
            findings.add(Fault.CPU_QUOTA.on(
                    host,
                    Optional.empty(),
                    "a CPU quota can pause the polling threads",
                    String.format(Locale.ROOT, "the control group allows %.2f CPUs", quota),
                    "remove the quota, and limit the container with --cpuset-cpus instead"));
        }
        return findings;
    }
}
