package rdmabench.loop;

/** The software rate limiter. A burst is released once its time has passed, so the rate from the start never exceeds the limit. */
public final class Pacer {
    private final double messagesPerNano;
    private final long burst;

    public Pacer(double messagesPerSecond, long burstMessages) {
        this.messagesPerNano = messagesPerSecond / 1e9;
        this.burst = burstMessages;
    }

    long released(long elapsedNanos, long total) {
        long due = (long) (elapsedNanos * messagesPerNano);
        return due >= total ? total : due - due % burst;
    }
}
