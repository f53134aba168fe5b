package rdmabench.loop;

import org.jspecify.annotations.Nullable;
import rdmabench.os.Jit;
import rdmabench.verbs.CompletionWaiter;

/**
 * One message at a time. A sample runs from just before one post to just before the next, so it always holds a whole
 * round trip. A run of n messages gives n - 1 samples.
 */
final class LatencyLoop implements Loop {
    /** This end's part in the exchange. */
    enum Part {
        /** Reads or atomics, which the peer's adapter answers. */
        ALONE,
        /** Sends the first message. Its first round trip includes the peer's start-up, so it is not a sample. */
        OPENS,
        ANSWERS
    }

    /**
     * When to post and which samples count. Times run from the first sample's start.
     *
     * @param gapNanos a pause before each post
     */
    record Schedule(Part part, long messages, long gapNanos, long windowOpensNanos, long windowClosesNanos) {}

    private final Sender sender;
    private final @Nullable Receiver receiver;
    private final @Nullable Marker marker;
    private final @Nullable CompletionWaiter waiter;
    private final RoundTrips roundTrips;
    private final Schedule schedule;
    private final Stop stop;
    private long startNanos;
    private long previousNanos;

    /** The peer's messages show in the receiver or, for plain writes, in the marker. */
    LatencyLoop(
            Sender sender,
            @Nullable Receiver receiver,
            @Nullable Marker marker,
            @Nullable CompletionWaiter waiter,
            RoundTrips roundTrips,
            Schedule schedule,
            Stop stop) {
        this.sender = sender;
        this.receiver = receiver;
        this.marker = marker;
        this.waiter = waiter;
        this.roundTrips = roundTrips;
        this.schedule = schedule;
        this.stop = stop;
        if (receiver != null) {
            receiver.leaveReplenishingToCaller();
        }
    }

    @Override
    @Jit.Unit
    public void run() {
        exchange();
        sender.countSeen();
    }

    private void exchange() {
        long messages = schedule.messages();
        boolean opens = schedule.part() == Part.OPENS;
        boolean answers = schedule.part() == Part.ANSWERS;
        long firstStamp = opens ? 1 : 0;
        sender.prepareOne();
        for (long sent = 0; sent < messages; sent++) {
            if ((answers || (opens && sent > 0)) && !awaitPeer()) {
                return;
            }
            long now = pause();
            if (marker != null) {
                marker.stamp();
            }
            sender.postPrepared();
            // The bookkeeping follows the post, so that it overlaps the message's flight.
            stamp(now, sent - firstStamp);
            sender.countSeen();
            sender.prepareOne();
            if (receiver != null) {
                receiver.replenish();
            }
            if (!awaitCompletion()) {
                return;
            }
        }
        if (opens && awaitPeer()) {
            stamp(pause(), messages - firstStamp);
        }
    }

    /** Returns the time at which the pause ended. */
    private long pause() {
        long now = System.nanoTime();
        long end = now + schedule.gapNanos();
        while (now - end < 0 && !stop.isRequested()) {
            now = System.nanoTime();
        }
        return now;
    }

    private void stamp(long nanos, long index) {
        if (index == 0) {
            startNanos = nanos;
            sender.start(nanos);
        } else if (index > 0
                && nanos - startNanos >= schedule.windowOpensNanos()
                && previousNanos - startNanos < schedule.windowClosesNanos()) {
            roundTrips.add(nanos - previousNanos);
        }
        previousNanos = nanos;
    }

    /** Returns false when told to stop. */
    private boolean awaitCompletion() {
        boolean due = sender.awaitsCompletion();
        while (due && !sender.seeCompletion()) {
            if (!idle()) {
                return false;
            }
        }
        return !stop.isRequested();
    }

    /** Returns false when told to stop. */
    private boolean awaitPeer() {
        while (!(marker != null ? marker.takeNext() : receiver != null && receiver.collect() != 0)) {
            sender.tally().noteDrained();
            if (!idle()) {
                return false;
            }
        }
        return true;
    }

    private boolean idle() {
        if (waiter != null) {
            waiter.await();
        }
        return !stop.isRequested();
    }
}
