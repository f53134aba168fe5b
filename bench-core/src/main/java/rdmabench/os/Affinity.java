package rdmabench.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.BitSet;

/** The CPUs that the calling thread may run on. Threads inherit them from the one that starts them. */
public final class Affinity {
    /** The most that Linux can be built for. */
    public static final int MAX_CPUS = 8192;

    private Affinity() {}

    public static BitSet get() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocate(MAX_CPUS / Byte.SIZE);
            Libc.SCHED_GETAFFINITY.call(0, mask.byteSize(), mask.address());
            return BitSet.valueOf(mask.toArray(ValueLayout.JAVA_LONG_UNALIGNED));
        }
    }

    public static void set(BitSet cpus) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocateFrom(ValueLayout.JAVA_LONG, cpus.toLongArray());
            Libc.SCHED_SETAFFINITY.call(0, mask.byteSize(), mask.address());
        }
    }

    public static int currentCpu() {
        return (int) Libc.SCHED_GETCPU.call();
    }

    /**
     * Reads the kernel's list form, such as {@code 0-3,8}.
     *
     * @throws NumberFormatException if the text is not such a list
     */
    public static BitSet parseList(String text) {
        BitSet cpus = new BitSet();
        for (String range : text.isBlank() ? new String[0] : text.split(",", -1)) {
            int dash = range.indexOf('-');
            int first = Integer.parseInt((dash < 0 ? range : range.substring(0, dash)).strip());
            int last = Integer.parseInt(range.substring(dash + 1).strip());
            if (first > last || last >= MAX_CPUS) {
                throw new NumberFormatException(range);
            }
            cpus.set(first, last + 1);
        }
        return cpus;
    }
}
