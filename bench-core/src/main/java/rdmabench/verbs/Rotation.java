package rdmabench.verbs;

import rdmabench.os.Jit;

/** Cycles through the addresses of a number of equal slots. */
@Jit.Inlined
public final class Rotation {
    final long first;
    final long step;
    final long end;
    long current;

    public Rotation(long first, long step, int slots) {
        this.first = first;
        this.step = step;
        this.end = first + step * slots;
        this.current = first;
    }

    /** One fixed address. It has no end, so a loop never takes the branch that wraps around. */
    public static Rotation fixed(long address) {
        return new Rotation(address);
    }

    private Rotation(long address) {
        this.first = address;
        this.step = 0;
        this.end = -1;
        this.current = address;
    }

    public Rotation rewound() {
        current = first;
        return this;
    }

    public long next() {
        long address = current;
        current = after(address, first, step, end);
        return address;
    }

    /** Whether both have the same slot size and count, and the same current slot. */
    boolean isShapedLike(Rotation other) {
        return step == other.step
                && (step == 0
                        || (end - first == other.end - other.first && current - first == other.current - other.first));
    }

    /** For loops that keep the fields in local variables, which a native call cannot change. */
    static long after(long address, long first, long step, long end) {
        return address + step == end ? first : address + step;
    }
}
