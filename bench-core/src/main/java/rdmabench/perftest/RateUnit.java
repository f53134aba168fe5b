package rdmabench.perftest;

/** The unit of a bandwidth figure. The same unit is printed and sent to the peer. */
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
