package rdmabench.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import rdmabench.bindings.libc.libc_h;
import rdmabench.os.CloseStack;
import rdmabench.os.Libc;
import rdmabench.os.NativeCallException;
import rdmabench.os.Pages;
import rdmabench.os.RunException;
import rdmabench.spec.GpuVendor;
import rdmabench.spec.MemorySpec;
import rdmabench.verbs.Access;
import rdmabench.verbs.MemoryRegion;
import rdmabench.verbs.ProtectionDomain;

/** Memory on a GPU. The CPU never touches it: the driver fills it, and its segment refuses every access. */
public final class GpuBuffer implements Buffer {
    /** The adapter pins GPU memory in pages of this size. */
    private static final int GPU_PAGE_BYTES = 64 << 10;

    private static final int STAGING_BYTES = 4 << 20;

    private final Gpu gpu;
    private final MemorySpec.GpuMemory spec;
    private final MemorySegment memory;
    private final CloseStack owned;

    private GpuBuffer(Gpu gpu, MemorySpec.GpuMemory spec, MemorySegment memory, CloseStack owned) {
        this.gpu = gpu;
        this.spec = spec;
        this.memory = memory;
        this.owned = owned;
    }

    static GpuBuffer allocate(MemorySpec.GpuMemory spec, long bytes) {
        try (CloseStack owned = new CloseStack();
                Arena never = Arena.ofConfined()) {
            Gpu gpu = owned.push(Gpu.open(spec));
            // Drivers promise only 256-byte alignment, so there is a page to spare.
            long start = gpu.driver.allocate(Pages.roundUp(bytes + Pages.PAGE_BYTES, GPU_PAGE_BYTES), spec.managed());
            if (start == 0) {
                throw new RunException("the test needs " + Math.ceilDiv(bytes, 1 << 20)
                        + " MiB of buffers, which is more than is free on " + gpu.device()
                        + "; use smaller messages or fewer QPs");
            }
            owned.defer(() -> gpu.driver.free(start));
            MemorySegment memory = MemorySegment.ofAddress(Pages.roundUp(start, Pages.PAGE_BYTES))
                    .reinterpret(bytes, never, null);
            return new GpuBuffer(gpu, spec, memory, owned.transfer());
        }
    }

    /**
     * mlx5 puts a small message inside its CQE, and the CPU then copies it to the buffer. That fails with GPU memory.
     * Call this before creating the QP.
     */
    public static void disableScatterToCqe() {
        try (Arena arena = Arena.ofConfined()) {
            Libc.SETENV.call(
                    arena.allocateFrom("MLX5_SCATTER_TO_CQE").address(),
                    arena.allocateFrom("0").address(),
                    1);
        }
    }

    public GpuDevice device() {
        return gpu.device();
    }

    /** Only its address and size can be used. */
    @Override
    public MemorySegment memory() {
        return memory;
    }

    @Override
    public MemoryRegion register(ProtectionDomain domain, Set<Access> access) {
        return switch (spec.sharing()) {
            case PEER_MEMORY -> registerPeerMemory(domain, access);
            case DMA_BUF, DMA_BUF_THROUGH_PCIE -> registerDmaBuf(domain, access);
            case EITHER -> registerEitherWay(domain, access);
        };
    }

    private MemoryRegion registerEitherWay(ProtectionDomain domain, Set<Access> access) {
        try {
            return registerPeerMemory(domain, access);
        } catch (NativeCallException first) {
            try {
                return registerDmaBuf(domain, access);
            } catch (RunException second) {
                throw first.because("but " + second.getMessage());
            }
        }
    }

    private MemoryRegion registerPeerMemory(ProtectionDomain domain, Set<Access> access) {
        try {
            return domain.register(memory, access);
        } catch (NativeCallException e) {
            if (e.errno() != libc_h.EFAULT() || spec.managed()) {
                throw e;
            }
            throw NativeCallException.of(
                    "ibv_reg_mr",
                    e.errno(),
                    "the adapter has no peer-memory support for " + gpu.device() + "; "
                            + (spec.vendor() == GpuVendor.CUDA
                                    ? "load nvidia_peermem, or use --use_cuda_dmabuf"
                                    : "install the adapter's peer-memory driver, or use --use_rocm_dmabuf"));
        }
    }

    private MemoryRegion registerDmaBuf(ProtectionDomain domain, Set<Access> access) {
        GpuDriver.DmaBuf exported = gpu.driver.export(
                memory.address(),
                Pages.roundUp(memory.byteSize(), Pages.PAGE_BYTES),
                spec.sharing() == MemorySpec.Sharing.DMA_BUF_THROUGH_PCIE);
        try {
            return domain.registerDmaBuf(exported.descriptor(), exported.offsetBytes(), memory, access);
        } finally {
            // The region holds a reference of its own.
            Libc.CLOSE.call(exported.descriptor());
        }
    }

    @Override
    public void fill(long offset, long bytes, byte[] pattern) {
        long address = memory.asSlice(offset, bytes).address();
        try (Buffer staging = PageBuffer.ordinary(Math.min(bytes, Pages.roundUp(STAGING_BYTES, pattern.length)))) {
            long step = staging.memory().byteSize();
            staging.fill(0, step, pattern);
            for (long done = 0; done < bytes; done += step) {
                gpu.driver.copyIn(address + done, staging.memory().asSlice(0, Math.min(step, bytes - done)));
            }
            gpu.driver.awaitCopies();
        }
    }

    @Override
    public void close() {
        owned.close();
    }
}
