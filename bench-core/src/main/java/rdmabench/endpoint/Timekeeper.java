package rdmabench.endpoint;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rdmabench.result.BandwidthResult;
import rdmabench.spec.RunLength;

/**
 * Opens and closes the window of a timed run, or cuts an endless one into intervals. It reads the loops' tallies from
 * outside, so they need no clock, and all threads share one window.
 */
final class Timekeeper {
    private final RunLength length;
    private final int sizeBytes;
    final Meter sent;
    final Meter received;
    private final Oversight oversight;

    private boolean started;
    private long startNanos;
    private long nextNanos;
    private Meter.@Nullable Reading sentAtOpening;
    private Meter.@Nullable Reading receivedAtOpening;
    private volatile @Nullable BandwidthResult window;
    private boolean over;

    Timekeeper(RunLength length, int sizeBytes, Meter sent, Meter received, Oversight oversight) {
        this.length = length;
        this.sizeBytes = sizeBytes;
        this.sent = sent;
        this.received = received;
        this.oversight = oversight;
    }

    /** Does what has fallen due. Returns how long until the next thing does. */
    long advance() {
        if (length instanceof RunLength.Counted || over || !(started || start())) {
            return Long.MAX_VALUE;
        }
        while (!over && System.nanoTime() - nextNanos >= 0) {
            if (length instanceof RunLength.Timed timed) {
                advance(timed);
            } else if (length instanceof RunLength.Endless endless) {
                oversight.interval(cut());
                nextNanos = System.nanoTime() + endless.interval().toNanos();
            }
        }
        return nextNanos - System.nanoTime();
    }

    private boolean start() {
        Meter leading = sent.hasTraffic() ? sent : received;
        if (!leading.hasStarted()) {
            return false;
        }
        started = true;
        Meter.Reading start = leading.atStart();
        startNanos = start.nanos();
        if (length instanceof RunLength.Timed timed && timed.margin().isPositive()) {
            nextNanos = startNanos + timed.margin().toNanos();
            return true;
        }
        sentAtOpening = start;
        receivedAtOpening = received.hasStarted() ? received.atStart() : new Meter.Reading(startNanos, 0, 0);
        nextNanos = startNanos
                + (length instanceof RunLength.Timed timed ? timed.total() : ((RunLength.Endless) length).interval())
                        .toNanos();
        return true;
    }

    private void advance(RunLength.Timed timed) {
        if (sentAtOpening == null) {
            sentAtOpening = sent.now();
            receivedAtOpening = received.now();
            nextNanos = startNanos + timed.total().minus(timed.margin()).toNanos();
        } else if (window == null) {
            window = cut();
            nextNanos = startNanos + timed.total().toNanos();
        } else {
            over = true;
        }
    }

    /** Closes the open window and opens the next. */
    private BandwidthResult cut() {
        Meter.Reading sentNow = sent.now();
        Meter.Reading receivedNow = received.now();
        BandwidthResult result = new BandwidthResult(
                sent.between(requireNonNull(sentAtOpening), sentNow, sizeBytes, 0),
                received.between(requireNonNull(receivedAtOpening), receivedNow, sizeBytes, 0),
                0);
        sentAtOpening = sentNow;
        receivedAtOpening = receivedNow;
        return result;
    }

    boolean isOver() {
        return over;
    }

    /** A timed run's figures, once its window has closed. */
    Optional<BandwidthResult> window() {
        return Optional.ofNullable(window);
    }
}
