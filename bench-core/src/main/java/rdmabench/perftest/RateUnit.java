package rdmabench.perftest;

/** The unit of a bandwidth figure, on the wire as on the screen. */
public enum RateUnit {
    GIGABITS(1e9 / Byte.SIZE),
    MEBIBYTES(1 << 20);

    private final double bytes;

    RateUnit(double bytes) {
        this.bytes = bytes;
    }

    public double fromBytes(double bytesPerSecond) {
        return bytesPerSecond / bytes;
    }
}
