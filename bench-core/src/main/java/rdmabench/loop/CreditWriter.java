package rdmabench.loop;

import rdmabench.os.RawMemory;
import rdmabench.verbs.SendList;

/**
 * Tells a sender how many messages have been received. iWARP needs this, because a send that finds no receive ends the connection.
 *
 * <p>With 512 receives, the count is written after every 170 messages. A sender that last read 340 may post up to
 * message 851, so a receive is always waiting.
 */
public final class CreditWriter {
    /** The send queue has room for no more. A further count waits until one of these completes. */
    public static final int MAX_IN_FLIGHT = 4;

    private final SendList write;
    private final long sourceAddress;
    private final int interval;
    private long received;
    private long reported;
    private int inFlight;

    /** {@code write} copies the 4 bytes at {@code sourceAddress} to the sender. Its id names the lane and covers no message. */
    public CreditWriter(SendList write, long sourceAddress, int receiveDepth) {
        this.write = write;
        this.sourceAddress = sourceAddress;
        this.interval = Math.max(1, receiveDepth / 3);
    }

    void onReceive(long total) {
        received = total;
        writeIfDue();
    }

    /** The first completions of a run may be those of the last run's writes. */
    void onWritten(int writes) {
        inFlight = Math.max(0, inFlight - writes);
        writeIfDue();
    }

    private void writeIfDue() {
        if (received - reported >= interval && inFlight < MAX_IN_FLIGHT) {
            reported = received;
            inFlight++;
            RawMemory.putInt(sourceAddress, (int) received);
            write.post();
        }
    }
}
