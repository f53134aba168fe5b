package rdmabench.inventory;

import java.util.List;
import java.util.regex.Pattern;
import rdmabench.os.Sysfs;

/** Tells whether this host is a virtual machine. Only x86 has a CPU flag for that, so Arm needs the firmware's tables. */
final class Hypervisor {
    /** What hypervisors and clouds put in the DMI vendor or product name. */
    private static final Pattern GUEST_NAMES = Pattern.compile(
            "QEMU|KVM|VMware|Xen\\b|Parallels|OpenStack|KubeVirt|Cloud Hypervisor|Virtual Machine|Amazon EC2|Google Compute Engine|Alibaba Cloud ECS");

    private Hypervisor() {}

    static boolean isPresent(Sysfs sysfs) {
        String dmi = sysfs.read("sys/class/dmi/id/sys_vendor").orElse("") + " "
                + sysfs.read("sys/class/dmi/id/product_name").orElse("");
        String tree = "sys/firmware/devicetree/base/";
        return List.of(sysfs.readField("proc/cpuinfo", "flags").orElse("").split(" ", -1))
                        .contains("hypervisor")
                // Amazon's bare-metal instances have the same vendor, and a product such as c7g.metal.
                || (GUEST_NAMES.matcher(dmi).find() && !dmi.contains(".metal"))
                || sysfs.exists("sys/hypervisor/type")
                || sysfs.exists(tree + "hypervisor")
                || sysfs.read(tree + "compatible").orElse("").contains("linux,dummy-virt");
    }
}
