package rdmabench.os;

import java.lang.foreign.MemorySegment;
import rdmabench.bindings.libc.libc_h;

/** Memory mapped in whole pages, which nothing else shares. */
public final class Pages {
    public static final int PAGE_BYTES = (int) Libc.GETPAGESIZE.call();
    /** glibc reports 0 where the CPU does not say. */
    public static final int CACHE_LINE_BYTES =
            Math.max(64, (int) Libc.SYSCONF.call(libc_h._SC_LEVEL1_DCACHE_LINESIZE()));

    private Pages() {}

    public static long roundUp(long bytes, long unit) {
        return Math.ceilDiv(bytes, unit) * unit;
    }

    /** Maps zeroed memory, present from the start on the calling thread's NUMA node. */
    public static MemorySegment map(long bytes, boolean huge) {
        int flags = libc_h.MAP_PRIVATE()
                | libc_h.MAP_ANONYMOUS()
                | libc_h.MAP_POPULATE()
                | (huge ? libc_h.MAP_HUGETLB() : 0);
        return RawMemory.view(Libc.MMAP.call(0, bytes, libc_h.PROT_READ() | libc_h.PROT_WRITE(), flags, -1, 0), bytes);
    }

    public static void unmap(MemorySegment pages) {
        Libc.MUNMAP.call(pages.address(), pages.byteSize());
    }
}
