package rdmabench.spec;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.time.Duration;

/** When a run ends. */
public sealed interface RunLength {
    /** The messages to send on each queue pair, or {@link Long#MAX_VALUE} when no count ends the run. */
    default long messagesPerQp() {
        return Long.MAX_VALUE;
    }

    /** After a number of messages. */
    record Counted(long messagesPerQp) implements RunLength {
        public Counted {
            requireRange("--iters", messagesPerQp, 1, 1L << 32);
        }
    }

    /** After a time, with an unmeasured margin at each end. */
    record Timed(Duration total, Duration margin) implements RunLength {
        public Timed {
            require(!margin.isNegative(), "--margin cannot be negative");
            require(total.compareTo(margin.plus(margin)) > 0, "--duration must be more than twice --margin");
        }

        /** The measured part. */
        public Duration window() {
            return total.minus(margin.multipliedBy(2));
        }
    }

    /** When it is stopped. It reports after every interval. */
    record Endless(Duration interval) implements RunLength {
        public Endless {
            require(interval.isPositive(), "--duration must be positive");
        }
    }
}
