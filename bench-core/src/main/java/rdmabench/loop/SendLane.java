package rdmabench.loop;

import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import rdmabench.os.RawMemory;
import rdmabench.verbs.Rotation;
import rdmabench.verbs.SendList;

/** The sending half of one lane. A lane is one QP with its memory. */
public final class SendLane {
    private final int index;
    private final SendList requests;
    private final Rotation local;
    private final Rotation remote;
    private final long quota;
    private final int depth;
    private final int listLength;
    private final int moderation;
    private @Nullable Verifier verifier;
    private long creditAddress;
    private int creditWindow;

    private long posted;
    private long completed;
    private int unsignalled;
    /** The number of messages in the list's current request id. It is 0 while the list is unsignalled. */
    private int laidOutToCover = -1;

    /** {@code index} is the lane's place among its sender's lanes. */
    public SendLane(int index, SendList requests, Rotation local, Rotation remote, SendRules rules) {
        this.index = index;
        this.requests = requests;
        this.local = local;
        this.remote = remote;
        this.quota = rules.quota();
        this.depth = rules.depth();
        this.listLength = rules.listLength();
        this.moderation = rules.moderation();
    }

    /** A request's id names its lane and the number of messages that its completion stands for. */
    public static long id(int lane, int coveredMessages) {
        return (long) coveredMessages << Integer.SIZE | lane;
    }

    /** Checks each message once it has completed. For reads. */
    void verifyWith(Verifier checker) {
        verifier = checker;
    }

    /** Stays fewer than {@code window} messages ahead of the count that the receiver writes to {@code address}. */
    void obeyCredits(long address, int window) {
        creditAddress = address;
        creditWindow = window;
    }

    /** Posts what there is room for, up to {@code budget} messages, and returns how many. */
    long postUpTo(long budget) {
        long room = Math.min(budget, Math.min(quota, completed + depth) - posted);
        if (creditWindow != 0) {
            VarHandle.acquireFence();
            room = Math.min(room, creditWindow - 1L - ((int) posted - RawMemory.getInt(creditAddress)));
        }
        return room < listLength ? 0 : post(room);
    }

    private long post(long room) {
        long before = posted;
        long end = before + (listLength == 1 ? room : room - room % listLength);
        while (posted < end) {
            // The posts up to the next change of signalling are all alike, so they go in one tight burst.
            long untilSignal = Math.min(moderation - unsignalled, quota - posted);
            long messages;
            if (moderation <= listLength) {
                messages = end - posted;
                layOutToCover(moderation);
            } else if (untilSignal == 1) {
                messages = 1;
                layOutToCover(unsignalled + 1);
                unsignalled = 0;
            } else {
                messages = Math.min(untilSignal - 1, end - posted);
                layOutToCover(0);
                unsignalled += (int) messages;
            }
            requests.post(listLength == 1 ? (int) messages : (int) messages / listLength, local, remote);
            posted += messages;
        }
        return end - before;
    }

    /** Lays out a latency test's next message. Only {@link #postPrepared} then lies between the clock and the wire. */
    void prepareOne() {
        layOutToCover(posted + 1 == quota || unsignalled + 1 >= moderation ? unsignalled + 1 : 0);
        requests.takeFrom(local.next());
    }

    void postPrepared() {
        requests.post();
        posted++;
        unsignalled = laidOutToCover == 0 ? unsignalled + 1 : 0;
    }

    private void layOutToCover(int messages) {
        if (messages != laidOutToCover) {
            laidOutToCover = messages;
            requests.signal(messages != 0, id(index, messages));
        }
    }

    void complete(int messages) {
        completed += messages;
        if (verifier != null) {
            verifier.check(messages);
        }
    }

    boolean awaitsCompletion() {
        return completed < posted - unsignalled;
    }

    int depth() {
        return depth;
    }

    int moderation() {
        return moderation;
    }

    int listLength() {
        return listLength;
    }

    long quota() {
        return quota;
    }

    /** Another thread sees a value no older than the last one that it read from the sender's tally. */
    public long completed() {
        return completed;
    }
}
