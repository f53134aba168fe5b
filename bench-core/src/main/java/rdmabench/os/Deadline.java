package rdmabench.os;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** The time by which a wait must end. */
public final class Deadline {
    /** For a wait that ends by other means, such as the peer going away. */
    public static final Deadline NEVER = after(Duration.ofDays(36_500));

    private final Duration allowed;
    private final long endNanos;

    private Deadline(Duration allowed) {
        this.allowed = allowed;
        this.endNanos = System.nanoTime() + allowed.toNanos();
    }

    public static Deadline after(Duration allowed) {
        return new Deadline(allowed);
    }

    public boolean hasPassed() {
        return remainingMillis() == 0;
    }

    /** Rounded up, so that it is 0 only once the deadline has passed. */
    public int remainingMillis() {
        return Math.clamp(Math.ceilDiv(endNanos - System.nanoTime(), 1_000_000), 0, Integer.MAX_VALUE);
    }

    /** Sleeps until the deadline, or until the thread is interrupted. */
    public void await() {
        while (!hasPassed() && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(endNanos - System.nanoTime());
        }
    }

    @Override
    public String toString() {
        return describe(allowed);
    }

    public static String describe(Duration duration) {
        return BigDecimal.valueOf(duration.toMillis(), 3).stripTrailingZeros().toPlainString() + " s";
    }
}
