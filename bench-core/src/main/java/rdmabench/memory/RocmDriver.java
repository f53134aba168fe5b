package rdmabench.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import rdmabench.bindings.rocm.rocm_h;
import rdmabench.os.RawMemory;
import rdmabench.os.RunException;
import rdmabench.os.SharedLibrary;

/** AMD's HIP, and the HSA runtime beneath it for dma-buf. */
final class RocmDriver implements GpuDriver {
    private static final String REMEDY =
            "ROCm is not installed, or its libraries (usually in /opt/rocm/lib) are not on LD_LIBRARY_PATH";

    private final MemorySegment answer = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG, 2);
    private final boolean exports;
    private int device;

    private RocmDriver(boolean exports) {
        this.exports = exports;
    }

    static RocmDriver load() {
        SharedLibrary.require("libamdhip64.so", REMEDY);
        return new RocmDriver(SharedLibrary.require("libhsa-runtime64.so.1", REMEDY)
                .find("hsa_amd_portable_export_dmabuf")
                .isPresent());
    }

    @Override
    public int count() {
        int result = rocm_h.hipGetDeviceCount(answer);
        if (result == rocm_h.hipErrorNoDevice()) {
            return 0;
        }
        check("hipGetDeviceCount", result);
        return answer.get(ValueLayout.JAVA_INT, 0);
    }

    @Override
    public void writeName(int index, MemorySegment text) {
        check("hipDeviceGetName", rocm_h.hipDeviceGetName(text, (int) text.byteSize(), index));
    }

    @Override
    public void writePciAddress(int index, MemorySegment text) {
        check("hipDeviceGetPCIBusId", rocm_h.hipDeviceGetPCIBusId(text, (int) text.byteSize(), index));
    }

    @Override
    public void select(int index) {
        device = index;
        check("hipSetDevice", rocm_h.hipSetDevice(index));
    }

    @Override
    public long allocate(long bytes, boolean managed) {
        select(device);
        int result = rocm_h.hipMalloc(answer, bytes);
        if (result == rocm_h.hipErrorOutOfMemory()) {
            return 0;
        }
        check("hipMalloc", result);
        return answer.get(ValueLayout.JAVA_LONG, 0);
    }

    @Override
    public void free(long address) {
        check("hipFree", rocm_h.hipFree(MemorySegment.ofAddress(address)));
    }

    @Override
    public void copyIn(long address, MemorySegment source) {
        select(device);
        check("hipMemcpyHtoD", rocm_h.hipMemcpyHtoD(MemorySegment.ofAddress(address), source, source.byteSize()));
    }

    @Override
    public void awaitCopies() {
        check("hipDeviceSynchronize", rocm_h.hipDeviceSynchronize());
    }

    @Override
    public DmaBuf export(long address, long bytes, boolean throughPcie) {
        if (!exports) {
            throw new RunException("this ROCm is too old to export a dma-buf");
        }
        MemorySegment offset = answer.asSlice(Long.BYTES);
        int status = rocm_h.hsa_amd_portable_export_dmabuf(MemorySegment.ofAddress(address), bytes, answer, offset);
        if (status != rocm_h.HSA_STATUS_SUCCESS()) {
            throw new RunException("hsa_amd_portable_export_dmabuf failed with status 0x" + Integer.toHexString(status)
                    + ": this GPU or its driver cannot export a dma-buf");
        }
        return new DmaBuf(answer.get(ValueLayout.JAVA_INT, 0), offset.get(ValueLayout.JAVA_LONG, 0));
    }

    /** HIP keeps its state until the process ends. */
    @Override
    public void close() {}

    private static void check(String function, int result) {
        if (result != rocm_h.hipSuccess()) {
            throw new RunException(function + " failed with "
                    + RawMemory.getString(rocm_h.hipGetErrorName(result).address()));
        }
    }
}
