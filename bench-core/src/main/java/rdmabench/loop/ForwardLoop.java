package rdmabench.loop;

import rdmabench.os.Jit;
import rdmabench.os.RawMemory;
import rdmabench.verbs.Rotation;

/** Sends each frame back from where it landed, with its MAC addresses swapped. One lane receives and sends through one ring. */
final class ForwardLoop implements Loop {
    private static final int MAC_BITS = 48;

    private final Sender sender;
    private final SendLane lane;
    private final Receiver receiver;
    private final Rotation frames;
    private final long permitsAddress;
    private final int longestBacklog;
    private final Stop stop;

    /**
     * Each frame that is taken frees a receive for the ring's next slot, so taking pauses while more than {@code longestBacklog}
     * have yet to leave. The four zero bytes at {@code permitsAddress} tell the lane how many frames it may send.
     */
    ForwardLoop(
            Sender sender,
            SendLane lane,
            Receiver receiver,
            Rotation frames,
            long permitsAddress,
            int longestBacklog,
            Stop stop) {
        this.sender = sender;
        this.lane = lane;
        this.receiver = receiver;
        this.frames = frames;
        this.longestBacklog = longestBacklog;
        this.permitsAddress = permitsAddress;
        this.stop = stop;
        lane.obeyCredits(permitsAddress, 1);
    }

    @Override
    @Jit.Unit
    public void run() {
        forward();
    }

    private void forward() {
        long received = 0;

        do {
            int found = received - lane.completed() <= longestBacklog ? receiver.collect() : 0;
            if (received == 0 && found != 0) {
                sender.start();
            }
            for (int i = 0; i < found; i++) {
                swapAddresses(frames.next());
            }
            received += found;
            RawMemory.putInt(permitsAddress, (int) received);
            sender.fill();
            sender.reap();
        } while (!sender.isDone() && !stop.isRequested());
    }

    /** The two addresses are the first twelve bytes of a little-endian long and int. */
    private static void swapAddresses(long frame) {
        long head = RawMemory.getLong(frame);
        long tail = Integer.toUnsignedLong(RawMemory.getInt(frame + Long.BYTES));
        RawMemory.putLong(frame, head >>> MAC_BITS | tail << Short.SIZE | head << MAC_BITS);
        RawMemory.putInt(frame + Long.BYTES, (int) (head >>> Short.SIZE));
    }
}
