package rdmabench.loop;

import rdmabench.os.RawMemory;

/** The last byte of a write, which counts the writes so that the peer can see each one arrive. */
public final class Marker {
    private final long outgoingAddress;
    private final long incomingAddress;
    private byte sent;
    private byte seen;

    public Marker(long outgoingAddress, long incomingAddress) {
        this.outgoingAddress = outgoingAddress;
        this.incomingAddress = incomingAddress;
    }

    void stamp() {
        RawMemory.putByte(outgoingAddress, ++sent);
    }

    boolean takeNext() {
        if (RawMemory.getByteAcquire(incomingAddress) != (byte) (seen + 1)) {
            return false;
        }
        seen++;
        return true;
    }
}
