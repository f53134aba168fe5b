package rdmabench.loop;

/** Addresses that go round a number of equal slots. */
public final class Rotation {
    private final long first;
    private final long step;
    private final long end;
    private long current;

    public Rotation(long first, long step, int slots) {
        this.first = first;
        this.step = step;
        this.end = first + step * slots;
        this.current = first;
    }

    public static Rotation fixed(long address) {
        return new Rotation(address, 0, 1);
    }

    public Rotation rewound() {
        current = first;
        return this;
    }

    public long next() {
        long address = current;
        long following = address + step;
        current = following == end ? first : following;
        return address;
    }
}
