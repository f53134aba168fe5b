package rdmabench.memory;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
import rdmabench.os.NativeCallException;
import rdmabench.os.Pages;
import rdmabench.os.RunException;
import rdmabench.os.Sysfs;

/** Anonymous host memory. */
record PageBuffer(MemorySegment memory, MemorySegment mapping) implements Buffer {
    /**
     * Above this size, check the free memory first. The kernel would kill the process instead of failing the
     * allocation.
     */
    private static final long LARGE_BYTES = 256 << 20;

    static PageBuffer ordinary(long bytes) {
        if (bytes > LARGE_BYTES && bytes > meminfoBytes("MemAvailable").orElse(bytes)) {
            throw new RunException("the test needs " + (bytes >> 20)
                    + " MiB of buffers, which is more than is free; use smaller messages or fewer QPs");
        }
        return of(Pages.map(Pages.roundUp(bytes, Pages.PAGE_BYTES), false), bytes);
    }

    static PageBuffer huge(long bytes) {
        long pageBytes = meminfoBytes("Hugepagesize")
                .orElseThrow(() -> new RunException("--use_hugepages: this kernel has no huge pages"));
        try {
            return of(Pages.map(Pages.roundUp(bytes, pageBytes), true), bytes);
        } catch (NativeCallException e) {
            throw e.because("--use_hugepages needs " + Math.ceilDiv(bytes, pageBytes)
                    + " free huge pages; reserve them in /proc/sys/vm/nr_hugepages");
        }
    }

    private static PageBuffer of(MemorySegment mapping, long bytes) {
        return new PageBuffer(mapping.asSlice(0, bytes), mapping);
    }

    private static Optional<Long> meminfoBytes(String field) {
        return Sysfs.HOST
                .readField("proc/meminfo", field)
                .map(kibibytes -> Long.parseLong(kibibytes.replace(" kB", "")) << 10);
    }

    @Override
    public void close() {
        Pages.unmap(mapping);
    }
}
