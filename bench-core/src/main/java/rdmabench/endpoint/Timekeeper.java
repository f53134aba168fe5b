package rdmabench.endpoint;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rdmabench.os.Clock;
import rdmabench.result.BandwidthResult;
import rdmabench.spec.RunLength;

/**
 * Opens and closes the window of a timed run, or cuts an endless one into intervals. It asks the loops for their counts,
 * so they need not watch a clock, and all threads share one window.
 */
final class Timekeeper {
    private static final long SHORTEST_WAIT_NANOS = 100_000;

    /** A loop that takes longer to answer is stuck, and its count is taken as it stands. */
    private static final long LONGEST_WAIT_NANOS = 1_000_000_000;

    final Meter sent;
    final Meter received;
    private final RunLength length;
    private final int sizeBytes;
    private final Oversight oversight;
    private final Clock clock;

    private boolean started;
    private long startNanos;
    private long dueNanos;
    private boolean asking;
    private long askedNanos;
    private Meter.@Nullable Reading sentAtOpening;
    private Meter.@Nullable Reading receivedAtOpening;
    private volatile @Nullable BandwidthResult window;
    private boolean over;

    Timekeeper(RunLength length, int sizeBytes, Meter sent, Meter received, Oversight oversight, Clock clock) {
        this.length = length;
        this.sizeBytes = sizeBytes;
        this.sent = sent;
        this.received = received;
        this.oversight = oversight;
        this.clock = clock;
    }

    /** Does what is due. Returns how long until it should be called again. */
    long advance() {
        if (length instanceof RunLength.Counted || !(started || start())) {
            return Long.MAX_VALUE;
        }
        while (true) {
            long now = clock.nanos();
            if (now - dueNanos < 0) {
                return dueNanos - now;
            }
            if (window != null) {
                over = true;
                return Long.MAX_VALUE;
            }
            if (!asking) {
                sent.ask();
                received.ask();
                askedNanos = now;
            }
            asking = !(sent.hasAnswered() && received.hasAnswered()) && now - askedNanos < LONGEST_WAIT_NANOS;
            if (asking) {
                return Math.max(SHORTEST_WAIT_NANOS, (now - askedNanos) / 2);
            }
            cut(sent.answer(), received.answer());
        }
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
            dueNanos = startNanos + timed.margin().toNanos();
        } else {
            open(start, received.hasStarted() ? received.atStart() : new Meter.Reading(startNanos, 0, 0), startNanos);
        }
        return true;
    }

    private void open(Meter.Reading sentNow, Meter.Reading receivedNow, long nanos) {
        sentAtOpening = sentNow;
        receivedAtOpening = receivedNow;
        if (length instanceof RunLength.Timed timed) {
            dueNanos = startNanos + timed.total().minus(timed.margin()).toNanos();
        } else if (length instanceof RunLength.Endless endless) {
            dueNanos = nanos + endless.interval().toNanos();
        }
    }

    /** Closes the window if one is open. Then opens the next, unless a timed run's only window has closed. */
    private void cut(Meter.Reading sentNow, Meter.Reading receivedNow) {
        if (sentAtOpening != null && receivedAtOpening != null) {
            BandwidthResult result = new BandwidthResult(
                    sent.between(sentAtOpening, sentNow, sizeBytes, 0),
                    received.between(receivedAtOpening, receivedNow, sizeBytes, 0),
                    0);
            if (length instanceof RunLength.Timed timed) {
                window = result;
                dueNanos = startNanos + timed.total().toNanos();
                return;
            }
            oversight.interval(result);
        }
        open(sentNow, receivedNow, clock.nanos());
    }

    /** Whether it is waiting for the loops' answers. Nobody else may ask them meanwhile. */
    boolean isAsking() {
        return asking;
    }

    boolean isOver() {
        return over;
    }

    /** A timed run's figures, once its window has closed. */
    Optional<BandwidthResult> window() {
        return Optional.ofNullable(window);
    }
}
