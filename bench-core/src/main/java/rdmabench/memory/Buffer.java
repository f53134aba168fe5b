package rdmabench.memory;

import java.lang.foreign.MemorySegment;
import java.util.Set;
import rdmabench.os.Resource;
import rdmabench.spec.MemorySpec;
import rdmabench.verbs.Access;
import rdmabench.verbs.MemoryRegion;
import rdmabench.verbs.ProtectionDomain;

/** Page-aligned memory outside the heap, which shares its pages with nothing else. */
public interface Buffer extends Resource {
    static Buffer allocate(MemorySpec.Location location, long bytes) {
        if (location instanceof MemorySpec.GpuMemory gpu) {
            return GpuBuffer.allocate(gpu, bytes);
        }
        if (location instanceof MemorySpec.MappedFile file) {
            return FileBuffer.map(file, bytes);
        }
        return location instanceof MemorySpec.HugePages ? PageBuffer.huge(bytes) : PageBuffer.ordinary(bytes);
    }

    MemorySegment memory();

    default MemoryRegion register(ProtectionDomain domain, Set<Access> access) {
        return domain.register(memory(), access);
    }

    /** Repeats a pattern through part of the buffer. */
    default void fill(long offset, long bytes, byte[] pattern) {
        MemorySegment area = memory().asSlice(offset, bytes);
        long filled = Math.min(pattern.length, bytes);
        MemorySegment.copy(MemorySegment.ofArray(pattern), 0, area, 0, filled);
        for (; filled < bytes; filled *= 2) {
            MemorySegment.copy(area, 0, area, filled, Math.min(filled, bytes - filled));
        }
    }
}
