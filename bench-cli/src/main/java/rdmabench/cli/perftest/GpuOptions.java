package rdmabench.cli.perftest;

import static rdmabench.spec.InvalidSpecException.require;

import java.util.Optional;
import java.util.function.IntToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import rdmabench.spec.GpuVendor;
import rdmabench.spec.MemorySpec;

/** Reads the options that put the buffer on a GPU. Unlike in perftest, their order does not matter. */
final class GpuOptions {
    private static final int DEVICE_MEMORY = 0;
    private static final int MANAGED_MEMORY = 1;

    private GpuOptions() {}

    static Optional<MemorySpec.Location> read(Arguments arguments) {
        arguments.requireCompanion(Flag.ROCM_DMA_BUF, Flag.ROCM);
        arguments.requireCompanion(Flag.CUDA_PCIE_MAPPING, Flag.CUDA_DMA_BUF);
        boolean cuda = arguments.has(Flag.CUDA) || arguments.has(Flag.CUDA_BUS_ID);
        if (!cuda) {
            arguments.requireCompanion(Flag.CUDA_DMA_BUF, Flag.CUDA);
            arguments.requireCompanion(Flag.CUDA_MEMORY_TYPE, Flag.CUDA);
            if (!arguments.has(Flag.ROCM)) {
                return Optional.empty();
            }
        }
        require(
                !(cuda && arguments.has(Flag.ROCM))
                        && !arguments.has(Flag.HUGE_PAGES)
                        && !arguments.has(Flag.MAPPED_FILE),
                "give only one of --use_cuda, --use_rocm, --use_hugepages and --mmap");
        int type = arguments.integer(Flag.CUDA_MEMORY_TYPE).orElse(DEVICE_MEMORY);
        require(
                type == DEVICE_MEMORY || type == MANAGED_MEMORY,
                "--cuda_mem_type must be 0 (device) or 1 (managed); the other types are host memory, so leave out --use_cuda");
        return Optional.of(new MemorySpec.GpuMemory(
                cuda ? GpuVendor.CUDA : GpuVendor.ROCM,
                device(arguments, cuda),
                sharing(arguments),
                type == MANAGED_MEMORY));
    }

    /** As in perftest, a bus address wins over an index. */
    private static String device(Arguments arguments, boolean cuda) {
        return arguments
                .read(Flag.CUDA_BUS_ID, "a PCI address such as 0000:1b:00.0", GpuOptions::pciAddress)
                .orElseGet(() -> Integer.toString(
                        arguments.integer(cuda ? Flag.CUDA : Flag.ROCM).orElseThrow()));
    }

    /** Takes the forms that CUDA does, and the long domain that nvidia-smi prints. */
    private static String pciAddress(String text) {
        Matcher parts = Pattern.compile("(?:(\\p{XDigit}{1,8}):)?(\\p{XDigit}{1,2}):(\\p{XDigit}{1,2})(?:\\.([0-7]))?")
                .matcher(text.strip());
        require(parts.matches(), text);
        IntToLongFunction part = group -> parts.group(group) == null ? 0 : Long.parseLong(parts.group(group), 16);
        return Formats.of(
                "%04x:%02x:%02x.%x",
                part.applyAsLong(1), part.applyAsLong(2), part.applyAsLong(3), part.applyAsLong(4));
    }

    private static MemorySpec.Sharing sharing(Arguments arguments) {
        if (arguments.has(Flag.CUDA_PCIE_MAPPING)) {
            return MemorySpec.Sharing.DMA_BUF_THROUGH_PCIE;
        }
        return arguments.has(Flag.CUDA_DMA_BUF) || arguments.has(Flag.ROCM_DMA_BUF)
                ? MemorySpec.Sharing.DMA_BUF
                : MemorySpec.Sharing.PEER_MEMORY;
    }
}
