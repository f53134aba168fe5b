package rdmabench.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import rdmabench.bindings.cuda.cuda_h;
import rdmabench.os.RawMemory;
import rdmabench.os.RunException;
import rdmabench.os.SharedLibrary;

/** NVIDIA's driver API. It uses the GPU's primary context, which the driver reference-counts. */
final class CudaDriver implements GpuDriver {
    private static final int NONE = -1;

    private final MemorySegment answer = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG);
    private int device = NONE;
    private MemorySegment context = MemorySegment.NULL;

    /** A GPU on the CPU's own chip has no memory but the host's. */
    private boolean integrated;

    private CudaDriver() {}

    static CudaDriver load() {
        SharedLibrary.require(
                "libcuda.so.1", "there is no NVIDIA driver here; install it, and in a container pass in the GPUs");
        return new CudaDriver();
    }

    @Override
    public int count() {
        int result = cuda_h.cuInit(0);
        if (result == cuda_h.CUDA_ERROR_NO_DEVICE()) {
            return 0;
        }
        check("cuInit", result, ": the NVIDIA driver does not work; see nvidia-smi");
        return integer("cuDeviceGetCount", cuda_h.cuDeviceGetCount(answer));
    }

    private int handle(int index) {
        return integer("cuDeviceGet", cuda_h.cuDeviceGet(answer, index));
    }

    @Override
    public void writeName(int index, MemorySegment text) {
        check("cuDeviceGetName", cuda_h.cuDeviceGetName(text, (int) text.byteSize(), handle(index)));
    }

    @Override
    public void writePciAddress(int index, MemorySegment text) {
        check("cuDeviceGetPCIBusId", cuda_h.cuDeviceGetPCIBusId(text, (int) text.byteSize(), handle(index)));
    }

    @Override
    public void select(int index) {
        int chosen = handle(index);
        check(
                "cuDevicePrimaryCtxRetain",
                cuda_h.cuDevicePrimaryCtxRetain(answer, chosen),
                ": the GPU is full, faulty or kept for another process; see nvidia-smi");
        device = chosen;
        context = answer.get(ValueLayout.ADDRESS, 0);
        integrated = has(cuda_h.CU_DEVICE_ATTRIBUTE_INTEGRATED());
    }

    /** A driver refuses an attribute that is newer than it is. */
    private boolean has(int attribute) {
        return cuda_h.cuDeviceGetAttribute(answer, attribute, device) == cuda_h.CUDA_SUCCESS()
                && answer.get(ValueLayout.JAVA_INT, 0) != 0;
    }

    /** The current context belongs to the thread, which may have used another GPU since. */
    private void enter() {
        check("cuCtxSetCurrent", cuda_h.cuCtxSetCurrent(context));
    }

    @Override
    public long allocate(long bytes, boolean managed) {
        enter();
        int result;
        if (managed) {
            integrated = false;
            result = cuda_h.cuMemAllocManaged(answer, bytes, cuda_h.CU_MEM_ATTACH_GLOBAL());
        } else {
            result = integrated ? cuda_h.cuMemAllocHost_v2(answer, bytes) : cuda_h.cuMemAlloc_v2(answer, bytes);
        }
        if (result == cuda_h.CUDA_ERROR_OUT_OF_MEMORY()) {
            return 0;
        }
        check("cuMemAlloc", result);
        return answer.get(ValueLayout.JAVA_LONG, 0);
    }

    @Override
    public void free(long address) {
        enter();
        check(
                "cuMemFree",
                integrated ? cuda_h.cuMemFreeHost(MemorySegment.ofAddress(address)) : cuda_h.cuMemFree_v2(address));
    }

    @Override
    public void copyIn(long address, MemorySegment source) {
        enter();
        check("cuMemcpyHtoD", cuda_h.cuMemcpyHtoD_v2(address, source, source.byteSize()));
    }

    @Override
    public void awaitCopies() {
        check("cuCtxSynchronize", cuda_h.cuCtxSynchronize());
    }

    @Override
    public DmaBuf export(long address, long bytes, boolean throughPcie) {
        if (!has(cuda_h.CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED())) {
            throw new RunException(
                    "this GPU or its driver cannot export a dma-buf, which needs a data-centre GPU and NVIDIA's open kernel modules");
        }
        enter();
        check(
                "cuMemGetHandleForAddressRange",
                cuda_h.cuMemGetHandleForAddressRange(
                        answer,
                        address,
                        bytes,
                        cuda_h.CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD(),
                        throughPcie ? cuda_h.CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE() : 0),
                throughPcie
                        ? ": this platform or driver has no dma-buf mapping through PCIe"
                        : ": the driver cannot export this memory as a dma-buf");
        return new DmaBuf(answer.get(ValueLayout.JAVA_INT, 0), 0);
    }

    @Override
    public void close() {
        if (device != NONE) {
            check("cuDevicePrimaryCtxRelease", cuda_h.cuDevicePrimaryCtxRelease_v2(device));
            device = NONE;
        }
    }

    private int integer(String function, int result) {
        check(function, result);
        return answer.get(ValueLayout.JAVA_INT, 0);
    }

    private void check(String function, int result) {
        check(function, result, "");
    }

    private void check(String function, int result, String likelyCause) {
        if (result != cuda_h.CUDA_SUCCESS()) {
            boolean named = cuda_h.cuGetErrorName(result, answer) == cuda_h.CUDA_SUCCESS();
            throw new RunException(function + " failed with "
                    + (named ? RawMemory.getString(answer.get(ValueLayout.JAVA_LONG, 0)) : "error " + result)
                    + likelyCause);
        }
    }
}
