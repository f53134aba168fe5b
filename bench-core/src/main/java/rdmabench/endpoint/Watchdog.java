package rdmabench.endpoint;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import rdmabench.control.PeerLostException;
import rdmabench.control.PeerState;
import rdmabench.os.Deadline;
import rdmabench.os.Resource;
import rdmabench.os.RunException;

/** A thread that keeps a run's time, and stops it when the peer goes away or nothing moves. It sleeps through a short run. */
final class Watchdog implements Resource {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    /** The last messages and acknowledgements may still be on their way when the peer has finished. */
    private static final int GRACE_TICKS = 10;

    private final Meter sent;
    private final Meter received;
    private final List<Standstill> standstills;
    private final Timekeeper timekeeper;
    private final Oversight oversight;
    private final Duration patience;
    private final long lagTicks;
    private final Verdict verdict;
    private final Thread thread =
            Thread.ofPlatform().name("rdmabench-watchdog").daemon().unstarted(this::watch);
    private volatile boolean armed;
    private volatile boolean closed;

    private long lastMessages;
    private long lastProgressNanos;
    private long lastTickNanos;
    private int ticksSincePeerLeft;
    private int idleTicksSincePeerFinished;

    /** How the watchdog ends a run. */
    interface Verdict {
        void stop();

        void fail(RuntimeException cause);

        /** Why messages that are still missing will never come. */
        RunException missingMessages(String observation);
    }

    /** {@code patience} is how long nothing may complete, and {@code lag} how much later than the peer this end may finish. */
    Watchdog(
            List<Standstill> standstills,
            Timekeeper timekeeper,
            Oversight oversight,
            Duration patience,
            Duration lag,
            Verdict verdict) {
        this.sent = timekeeper.sent;
        this.received = timekeeper.received;
        this.standstills = standstills;
        this.timekeeper = timekeeper;
        this.oversight = oversight;
        this.patience = patience;
        this.lagTicks = lag.toNanos() / TICK_NANOS;
        this.verdict = verdict;
    }

    void start() {
        thread.start();
    }

    /** From now until the close, the control channel is this thread's. Arming wakes nothing, as the loops are about to start. */
    void arm() {
        lastProgressNanos = System.nanoTime();
        lastTickNanos = lastProgressNanos;
        armed = true;
    }

    private void watch() {
        long sleepNanos = TICK_NANOS;
        try {
            while (!closed) {
                LockSupport.parkNanos(sleepNanos);
                if (armed && !closed) {
                    reportStandstill();
                    sleepNanos = Math.min(TICK_NANOS, timekeeper.advance());
                    if (timekeeper.isOver() || oversight.stopRequested()) {
                        verdict.stop();
                        return;
                    }
                    if (timekeeper.window().isEmpty()) {
                        check();
                    }
                }
            }
        } catch (RuntimeException e) {
            verdict.fail(e);
        }
    }

    private void reportStandstill() {
        long now = System.nanoTime();
        // After a longer sleep, the whole process may have been stopped.
        long elapsed = Math.min(now - lastTickNanos, TICK_NANOS);
        lastTickNanos = now;
        long longest = 0;
        for (Standstill standstill : standstills) {
            longest = Math.max(longest, standstill.after(elapsed));
        }
        if (longest > 0) {
            oversight.standstill(longest);
        }
    }

    private void check() {
        long messages = sent.messages() + received.messages();
        oversight.progress(messages);
        PeerState peer = oversight.peerState();
        if (messages != lastMessages || (messages == 0 && oversight.waitsForPeerToStart())) {
            lastMessages = messages;
            lastProgressNanos = System.nanoTime();
            idleTicksSincePeerFinished = 0;
        }
        if (peer == PeerState.GONE && ++ticksSincePeerLeft > GRACE_TICKS) {
            throw PeerLostException.closed();
        }
        if (peer == PeerState.WAITING
                && !received.hasFinished()
                && ++idleTicksSincePeerFinished > GRACE_TICKS + lagTicks) {
            throw verdict.missingMessages("the peer has finished sending");
        }
        if (System.nanoTime() - lastProgressNanos > patience.toNanos()) {
            throw verdict.missingMessages("nothing has completed for " + Deadline.describe(patience));
        }
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
        Threads.join(thread);
    }
}
