package rdmabench.endpoint;

import java.time.Duration;
import java.util.List;
import rdmabench.control.PeerLostException;
import rdmabench.control.PeerState;
import rdmabench.os.Clock;
import rdmabench.os.Deadline;
import rdmabench.os.RunException;

/** Keeps a run's time, reports its progress, and stops it when the peer goes away or nothing completes. */
final class Watchdog {
    static final long TICK_NANOS = 50_000_000;

    /** The last messages and acknowledgements may still be on their way when the peer has finished. */
    private static final long GRACE_NANOS = 500_000_000;

    /** How the watchdog ends a run. */
    interface Target {
        void stop();

        /** Explains why the missing messages will never come. */
        RunException missingMessages(String observation);
    }

    private final Meter traffic;
    private final List<Standstill> standstills;
    private final Timekeeper timekeeper;
    private final Oversight oversight;
    private final Duration patience;
    private final Duration lag;
    private final Target run;
    private final Clock clock;

    private volatile boolean armed;
    private volatile boolean closed;
    private long lastTickNanos;
    private long lastMessages;
    private long idleNanos;
    private long idleNanosSincePeerFinished;
    private long nanosSincePeerLeft;
    private boolean hasAsked;

    /** {@code patience} is how long nothing may complete, and {@code lag} how much later than the peer this end may finish. */
    Watchdog(
            List<Standstill> standstills,
            Timekeeper timekeeper,
            Oversight oversight,
            Duration patience,
            Duration lag,
            Target run,
            Clock clock) {
        this.traffic = timekeeper.sent.plus(timekeeper.received);
        this.standstills = standstills;
        this.timekeeper = timekeeper;
        this.oversight = oversight;
        this.patience = patience;
        this.lag = lag;
        this.run = run;
        this.clock = clock;
    }

    /** From now on the control channel belongs to the watching thread. That thread is not woken, because the loops are about to start. */
    void arm() {
        lastTickNanos = clock.nanos();
        armed = true;
    }

    /** Makes {@link #watch} return when it next wakes. */
    void close() {
        closed = true;
    }

    /**
     * Watches until {@link #close}. In a run shorter than one tick, it never wakes. Throws the cause if the run must
     * fail.
     */
    void watch() {
        long sleepNanos = TICK_NANOS;
        while (!closed) {
            clock.sleep(sleepNanos);
            if (armed && !closed) {
                sleepNanos = timekeeper.advance();
                if (timekeeper.isOver() || oversight.stopRequested()) {
                    run.stop();
                    return;
                }
                long now = clock.nanos();
                if (now - lastTickNanos >= TICK_NANOS) {
                    lastTickNanos = now;
                    tick();
                }
                sleepNanos = Math.min(sleepNanos, lastTickNanos + TICK_NANOS - now);
            }
        }
    }

    /** A late tick counts as one tick, because the whole process may have been stopped meanwhile. */
    private void tick() {
        oversight.tick();
        long longest = 0;
        for (Standstill standstill : standstills) {
            longest = Math.max(longest, standstill.after(TICK_NANOS));
        }
        if (longest > 0) {
            oversight.standstill(longest);
        }
        if (timekeeper.window().isEmpty()) {
            long messages = traffic.messages();
            oversight.progress(messages);
            reportTimedCount();
            requireProgress(messages, oversight.peerState());
        }
    }

    /** Reports the count that the last tick asked for, and asks for the next. So it never waits for the loops. */
    private void reportTimedCount() {
        if (!timekeeper.isAsking() && traffic.hasAnswered() && !traffic.hasFinished()) {
            if (hasAsked) {
                Meter.Reading reading = traffic.answer();
                oversight.timedCount(reading.nanos(), reading.messages());
            }
            traffic.ask();
            hasAsked = true;
        }
    }

    private void requireProgress(long messages, PeerState peer) {
        idleNanos += TICK_NANOS;
        if (messages != lastMessages || (messages == 0 && oversight.waitsForPeerToStart())) {
            lastMessages = messages;
            idleNanos = 0;
            idleNanosSincePeerFinished = 0;
        }
        nanosSincePeerLeft += peer == PeerState.GONE ? TICK_NANOS : 0;
        if (nanosSincePeerLeft > GRACE_NANOS) {
            throw PeerLostException.closed();
        }
        idleNanosSincePeerFinished += peer == PeerState.WAITING && !timekeeper.received.hasFinished() ? TICK_NANOS : 0;
        if (idleNanosSincePeerFinished > GRACE_NANOS + lag.toNanos()) {
            throw run.missingMessages("the peer has finished sending");
        }
        if (idleNanos > patience.toNanos()) {
            throw run.missingMessages("nothing has completed for " + Deadline.describe(patience));
        }
    }
}
