package rdmabench.loop;

/**
 * The software rate limiter. A burst is released once its time has passed, so the rate from the start never exceeds the
 * limit.
 *
 * <p>After a pause, a sender catches up by at most 5 ms of traffic. At 1,000 messages a second, a pause of 2 s is
 * followed by about 5 messages at once, and not by 2,000.
 */
final class Pacer {
    private static final long LONGEST_CATCH_UP_NANOS = 5_000_000;

    private final double messagesPerNano;
    private final long burst;
    private final double mostOwed;
    private double forfeited;

    Pacer(double messagesPerSecond, long burstMessages) {
        this.messagesPerNano = messagesPerSecond / 1e9;
        this.burst = burstMessages;
        this.mostOwed = 2 * burstMessages + LONGEST_CATCH_UP_NANOS * messagesPerNano;
    }

    /** How many messages may be posted now. */
    long allowance(long elapsedNanos, long posted, long total) {
        double earned = elapsedNanos * messagesPerNano;
        if (earned - forfeited - posted > mostOwed) {
            forfeited = earned - posted - mostOwed;
        }
        long due = (long) (earned - forfeited);
        return (due >= total ? total : due - due % burst) - posted;
    }
}
