package rdmabench.agent.protocol;

import static rdmabench.spec.InvalidSpecException.require;

import java.util.Optional;
import rdmabench.inventory.InventoryReader;
import rdmabench.model.AdapterInfo;
import rdmabench.model.NearestGpu;
import rdmabench.os.RunException;
import rdmabench.os.Sysfs;
import rdmabench.spec.GpuVendor;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.TestSpec;

/** A GPU as a coordinator names it for every host at once. Each agent works out which of its own that is. */
public final class GpuChoice {

    private GpuChoice() {}

    /** The memory for a {@link TestPlan}, from an index or {@code nearest}. */
    public static MemorySpec.Location of(String name) {
        require(
                name.matches("0|[1-9][0-9]{0,3}|" + MemorySpec.GpuMemory.NEAREST),
                "--gpu must be an index from 0 or nearest, not '" + name + "'");
        return new MemorySpec.GpuMemory(GpuVendor.CUDA, name, MemorySpec.Sharing.EITHER, false);
    }

    /** The vendor is that of the adapter's nearest GPU, and NVIDIA where sysfs shows none. */
    public static TestSpec resolve(TestSpec spec, String adapter) {
        if (!(spec.memory().location() instanceof MemorySpec.GpuMemory wanted)) {
            return spec;
        }
        Optional<NearestGpu> nearest = InventoryReader.read(Sysfs.HOST).adapters().stream()
                .filter(each -> each.name().equals(adapter))
                .findFirst()
                .flatMap(AdapterInfo::gpu);
        String device = wanted.isNearest()
                ? nearest.orElseThrow(() -> new RunException(
                                "sysfs shows no GPU on a PCIe path from " + adapter + "; give --gpu an index"))
                        .address()
                : wanted.device();
        GpuVendor vendor =
                nearest.filter(gpu -> gpu.vendor().equals(NearestGpu.AMD)).isPresent()
                        ? GpuVendor.ROCM
                        : GpuVendor.CUDA;
        return spec.withMemory(spec.memory().at(new MemorySpec.GpuMemory(vendor, device, wanted.sharing(), false)));
    }
}
