package rdmabench.loop;

import rdmabench.os.RawMemory;
import rdmabench.verbs.SendList;

/** Tells a sender how many messages have been taken. iWARP needs this, as a send that finds no receive ends the connection. */
public final class CreditWriter {
    private final SendList write;
    private final long sourceAddress;
    private final int interval;
    private int untilNext;

    /** {@code write} copies the 4 bytes at {@code sourceAddress} to the sender, under an id that covers no message. */
    public CreditWriter(SendList write, long sourceAddress, int receiveDepth) {
        this.write = write;
        this.sourceAddress = sourceAddress;
        this.interval = Math.max(1, receiveDepth / 3);
        this.untilNext = interval;
    }

    void onReceive(int messages, long received) {
        untilNext -= messages;
        if (untilNext <= 0) {
            untilNext = Math.max(1, untilNext + interval);
            RawMemory.putInt(sourceAddress, (int) received);
            write.post();
        }
    }
}
