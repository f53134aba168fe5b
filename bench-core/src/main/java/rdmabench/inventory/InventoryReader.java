package rdmabench.inventory;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.stream.Stream;
import rdmabench.model.AdapterInfo;
import rdmabench.model.Inventory;
import rdmabench.os.Affinity;
import rdmabench.os.RunException;
import rdmabench.os.Sysfs;
import rdmabench.verbs.Device;

/** Examines this host. It changes nothing, and never fails: what it cannot read is left unknown. */
public final class InventoryReader {
    private static final int CAP_IPC_LOCK = 14;
    private static final String STATUS = "proc/self/status";

    private InventoryReader() {}

    public static Inventory read(Sysfs sysfs) {
        List<VerbsView> views = new ArrayList<>();
        List<Inventory.Unusable> unusable = new ArrayList<>();
        Optional<String> problem = Optional.empty();
        try {
            for (String name : Device.names()) {
                try {
                    views.add(VerbsView.read(name));
                } catch (RunException e) {
                    unusable.add(new Inventory.Unusable(name, String.valueOf(e.getMessage())));
                }
            }
        } catch (RunException e) {
            problem = Optional.of(String.valueOf(e.getMessage()));
        }
        return read(sysfs, views, unusable, problem);
    }

    public static Inventory read(
            Sysfs sysfs, List<VerbsView> views, List<Inventory.Unusable> unopened, Optional<String> problem) {
        List<Inventory.Unusable> unusable = new ArrayList<>(unopened);
        for (String name : sysfs.list("sys/class/infiniband")) {
            if (Stream.concat(
                            views.stream().map(VerbsView::name),
                            unopened.stream().map(Inventory.Unusable::device))
                    .noneMatch(name::equals)) {
                unusable.add(new Inventory.Unusable(
                        name, problem.isPresent() ? "libibverbs is not working" : whySkipped(sysfs, name)));
            }
        }
        PciTree pci = new PciTree(sysfs);
        List<AdapterInfo> adapters = views.stream()
                .map(view -> new AdapterReader(sysfs, pci, view).read())
                .toList();
        return new Inventory(
                sysfs.read("proc/sys/kernel/hostname").orElse("localhost"),
                sysfs.read("proc/sys/kernel/osrelease"),
                sysfs.find("etc/os-release", "^PRETTY_NAME=\"?([^\"\n]+)"),
                processors(sysfs),
                lockedMemory(sysfs),
                problem,
                unusable,
                adapters,
                sysfs.exists("sys/module")
                        ? Optional.of(sysfs.exists("sys/module/nvidia_peermem")
                                || sysfs.exists("sys/module/nv_peer_mem")
                                || !sysfs.list("sys/kernel/mm/memory_peers").isEmpty())
                        : Optional.empty(),
                CardsWithoutDevice.read(sysfs, adapters));
    }

    /** libibverbs skips such a device silently. */
    private static String whySkipped(Sysfs sysfs, String device) {
        for (String node : sysfs.list("sys/class/infiniband_verbs")) {
            if (sysfs.read("sys/class/infiniband_verbs/" + node + "/ibdev")
                    .orElse("")
                    .equals(device)) {
                return sysfs.exists("dev/infiniband/" + node)
                        ? "libibverbs has no provider library for it"
                        : "/dev/infiniband/" + node + " is missing";
            }
        }
        return "the ib_uverbs module is not loaded";
    }

    private static Inventory.Processors processors(Sysfs sysfs) {
        Optional<String> allowed = sysfs.readField(STATUS, "Cpus_allowed_list");
        List<String> governors = Affinity.parseList(allowed.orElse("")).stream()
                .mapToObj(cpu -> sysfs.read("sys/devices/system/cpu/cpu" + cpu + "/cpufreq/scaling_governor"))
                .flatMap(Optional::stream)
                .distinct()
                .toList();
        return new Inventory.Processors(
                sysfs.readField("proc/cpuinfo", "model name"),
                allowed,
                governors.isEmpty() ? Optional.empty() : Optional.of(String.join(", ", governors)),
                quota(sysfs));
    }

    /** The tightest limit of this process's control group and those above it, or of a version 1 container. */
    private static OptionalDouble quota(Sysfs sysfs) {
        List<String> limits = new ArrayList<>();
        limits.add(sysfs.read("sys/fs/cgroup/cpu/cpu.cfs_quota_us").orElse("") + " "
                + sysfs.read("sys/fs/cgroup/cpu/cpu.cfs_period_us").orElse(""));
        String folder = "sys/fs/cgroup";
        for (String step : sysfs.find("proc/self/cgroup", "^0::(.*)").orElse("").split("/", -1)) {
            folder += "/" + step;
            sysfs.read(folder + "/cpu.max").ifPresent(limits::add);
        }
        return limits.stream()
                .filter(limit -> limit.matches("\\d+ [1-9]\\d*"))
                .map(limit -> limit.split(" ", 2))
                .mapToDouble(parts -> Double.parseDouble(parts[0]) / Double.parseDouble(parts[1]))
                .min();
    }

    private static Optional<Inventory.LockedMemory> lockedMemory(Sysfs sysfs) {
        // The kernel honours the capability only in the first user namespace, so not in a rootless container.
        boolean firstNamespace = sysfs.read("proc/self/uid_map")
                .map(map -> map.matches("0\\s+0\\s+4294967295"))
                .orElse(true);
        boolean exempt = firstNamespace
                && new BigInteger(sysfs.readField(STATUS, "CapEff").orElse("0"), 16).testBit(CAP_IPC_LOCK);
        return sysfs.find("proc/self/limits", "^Max locked memory +(\\d{1,18}|unlimited) ")
                .map(limit -> new Inventory.LockedMemory(
                        exempt || limit.equals("unlimited")
                                ? OptionalLong.empty()
                                : OptionalLong.of(Long.parseLong(limit))));
    }
}
