package rdmabench.model;

/** The speed and width of a PCIe link. */
public record PciSpeed(double gigatransfers, int lanes) {
    private static final double PAYLOAD_BYTES = 256;

    public int generation() {
        return gigatransfers < 8
                ? (int) (gigatransfers / 2.5)
                : (int) Math.round(Math.log(gigatransfers) / Math.log(2));
    }

    /** The hard bound, each way. */
    public double rawGbps() {
        double encoding = generation() <= 2 ? 8 / 10.0 : generation() <= 5 ? 128 / 130.0 : 242 / 256.0;
        return gigatransfers * lanes * encoding;
    }

    /** An estimate for packets of 256 bytes, with 16 bytes of acknowledgement and flow control to every four. */
    public double payloadGbps() {
        int headerBytes = generation() <= 2 ? 24 : 26;
        return rawGbps() * PAYLOAD_BYTES / (PAYLOAD_BYTES + headerBytes + 16 / 4.0);
    }

    /** Such as {@code Gen4 x16}. */
    @Override
    public String toString() {
        return "Gen" + generation() + " x" + lanes;
    }
}
