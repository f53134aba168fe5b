package rdmabench.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import rdmabench.os.Resource;
import rdmabench.os.RunException;
import rdmabench.spec.GpuVendor;
import rdmabench.spec.MemorySpec;

/** An open GPU. Opening the first one loads its vendor's library, and can take seconds. */
public final class Gpu implements Resource {
    private static final int TEXT_BYTES = 256;

    final GpuDriver driver;
    private final GpuDevice device;

    private Gpu(GpuDriver driver, GpuDevice device) {
        this.driver = driver;
        this.device = device;
    }

    /** Fails with a message that says whether the driver or the GPU is missing. */
    public static Gpu open(MemorySpec.GpuMemory wanted) {
        GpuVendor vendor = wanted.vendor();
        GpuDriver driver = vendor == GpuVendor.CUDA ? CudaDriver.load() : RocmDriver.load();
        List<GpuDevice> devices = list(driver, vendor);
        if (devices.isEmpty()) {
            throw new RunException("the " + vendor.label() + " driver finds no GPU; check "
                    + (vendor == GpuVendor.CUDA
                            ? "nvidia-smi and CUDA_VISIBLE_DEVICES"
                            : "rocm-smi, HIP_VISIBLE_DEVICES and the permissions of /dev/kfd"));
        }
        for (GpuDevice device : devices) {
            if (wanted.device().equals(device.pciAddress())
                    || wanted.device().equals(Integer.toString(device.index()))) {
                driver.select(device.index());
                return new Gpu(driver, device);
            }
        }
        throw new RunException("there is no " + vendor.label() + " device " + wanted.device() + "; this process sees "
                + devices.stream()
                        .map(device -> device.index() + " at " + device.pciAddress())
                        .collect(Collectors.joining(", ")));
    }

    private static List<GpuDevice> list(GpuDriver driver, GpuVendor vendor) {
        List<GpuDevice> devices = new ArrayList<>();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocate(TEXT_BYTES);
            MemorySegment address = arena.allocate(TEXT_BYTES);
            int count = driver.count();
            for (int index = 0; index < count; index++) {
                driver.writeName(index, name);
                driver.writePciAddress(index, address);
                devices.add(new GpuDevice(
                        vendor, index, name.getString(0), address.getString(0).toLowerCase(Locale.ROOT)));
            }
        }
        return devices;
    }

    public GpuDevice device() {
        return device;
    }

    @Override
    public void close() {
        driver.close();
    }
}
