package rdmabench.spec;

import static rdmabench.spec.InvalidSpecException.requireRange;

import java.nio.file.Path;
import java.util.List;

/**
 * Where the buffers live, and how they are registered.
 *
 * @param nullRegion whether local data comes from and goes to nowhere
 * @param payloadWords little-endian words repeated through the buffer; empty for random bytes
 */
public record MemorySpec(
        Location location,
        boolean onDemandPaging,
        boolean relaxedOrdering,
        boolean regionPerQp,
        boolean nullRegion,
        List<Integer> payloadWords) {
    public static final MemorySpec DEFAULT = new MemorySpec(new HostPages(), false, true, false, false, List.of());

    public MemorySpec {
        payloadWords = List.copyOf(payloadWords);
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
}
