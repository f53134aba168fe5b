package rdmabench.memory;

import java.lang.foreign.MemorySegment;
import rdmabench.os.Resource;

/** What a vendor's library does for a buffer. All but the first three methods act on the GPU that was selected. */
interface GpuDriver extends Resource {
    /** A descriptor that the caller closes, and where in it the exported memory starts. */
    record DmaBuf(int descriptor, long offsetBytes) {}

    int count();

    void writeName(int index, MemorySegment text);

    void writePciAddress(int index, MemorySegment text);

    void select(int index);

    /** Returns 0 if the GPU has not that much free. */
    long allocate(long bytes, boolean managed);

    void free(long address);

    void copyIn(long address, MemorySegment source);

    /** Returns once every copy has landed, so that the adapter finds it. */
    void awaitCopies();

    DmaBuf export(long address, long bytes, boolean throughPcie);
}
