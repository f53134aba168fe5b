package rdmabench.spec;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.nio.file.Path;
import java.util.List;

/**
 * Where the buffers live, and how they are registered.
 *
 * @param nullRegion whether to use the null MR, which reads and writes no local memory
 * @param payloadWords little-endian words repeated through the buffer; empty for random bytes
 * @param compact whether to pin as little as possible; see {@link TestSpec#compact}
 */
public record MemorySpec(
        Location location,
        boolean onDemandPaging,
        boolean relaxedOrdering,
        boolean regionPerQp,
        boolean nullRegion,
        List<Integer> payloadWords,
        boolean compact) {
    public static final MemorySpec DEFAULT = new MemorySpec(new HostPages(), false, true, false, false, List.of());

    public MemorySpec {
        payloadWords = List.copyOf(payloadWords);
        if (location instanceof GpuMemory gpu) {
            require(!nullRegion, "--use-null-mr touches no local memory, so it cannot test a GPU's");
            require(gpu.managed() || !onDemandPaging, "--odp cannot page a GPU's own memory; add --cuda_mem_type=1");
            require(
                    !gpu.managed() || (onDemandPaging && gpu.sharing() == Sharing.PEER_MEMORY),
                    "--cuda_mem_type=1 needs --odp, and cannot be used with a dma-buf");
        }
    }

    /** With perftest's layout of buffers and queues. */
    public MemorySpec(
            Location location,
            boolean onDemandPaging,
            boolean relaxedOrdering,
            boolean regionPerQp,
            boolean nullRegion,
            List<Integer> payloadWords) {
        this(location, onDemandPaging, relaxedOrdering, regionPerQp, nullRegion, payloadWords, false);
    }

    public MemorySpec at(Location other) {
        return new MemorySpec(other, onDemandPaging, relaxedOrdering, regionPerQp, nullRegion, payloadWords, compact);
    }

    MemorySpec compacted() {
        return new MemorySpec(location, onDemandPaging, relaxedOrdering, regionPerQp, nullRegion, payloadWords, true);
    }

    public boolean isOnGpu() {
        return location instanceof GpuMemory;
    }

    /** A place for a buffer. */
    public sealed interface Location {}

    /** Ordinary memory. */
    public record HostPages() implements Location {}

    /** Huge pages that the administrator has reserved. */
    public record HugePages() implements Location {}

    /** Part of an existing file, which the test overwrites. */
    public record MappedFile(Path file, long offsetBytes) implements Location {
        public MappedFile {
            requireRange("--mmap-offset", offsetBytes, 0, Long.MAX_VALUE / 2);
        }
    }

    /**
     * A GPU's memory.
     *
     * @param device the driver's index, or a PCI address in the form that sysfs uses
     * @param managed whether CUDA moves its pages between the host and the GPU
     */
    public record GpuMemory(GpuVendor vendor, String device, Sharing sharing, boolean managed) implements Location {
        /** In place of an index: the GPU with the shortest PCIe path to the adapter. A coordinator's agents resolve it. */
        public static final String NEAREST = "nearest";

        public boolean isNearest() {
            return device.equals(NEAREST);
        }

        public GpuMemory {
            require(!device.startsWith("-"), "a GPU must be an index from 0, not " + device);
            require(
                    vendor == GpuVendor.CUDA || (!managed && sharing != Sharing.DMA_BUF_THROUGH_PCIE),
                    "only CUDA has managed memory and PCIe mappings");
        }
    }

    /** How the adapter reaches a GPU's memory. */
    public enum Sharing {
        /** By its address, through a kernel module such as {@code nvidia_peermem}. */
        PEER_MEMORY,
        DMA_BUF,
        /** Where the GPU has another link to the CPU, a dma-buf that maps its PCIe window instead. */
        DMA_BUF_THROUGH_PCIE,
        /** Peer memory where the adapter has it, and otherwise a dma-buf. */
        EITHER
    }
}
