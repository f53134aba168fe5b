package rdmabench.memory;

import rdmabench.spec.GpuVendor;

/**
 * A GPU as its driver shows it to this process.
 *
 * @param index its place in the driver's order, which the vendor's variables for visible devices change
 * @param pciAddress in the form that sysfs uses
 */
public record GpuDevice(GpuVendor vendor, int index, String name, String pciAddress) {
    @Override
    public String toString() {
        return vendor.label() + " device " + index + " (" + name + ", " + pciAddress + ")";
    }
}
