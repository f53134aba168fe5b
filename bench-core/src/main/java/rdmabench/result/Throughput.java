package rdmabench.result;

/**
 * The messages that went one way in a measured window. That may leave out the first few of a counted run.
 *
 * @param peakMessagesPerSecond 0 where it was not measured
 * @param secondPortMessages those of the messages that used the second port of a dual-port test
 */
public record Throughput(
        int sizeBytes, long messages, long windowNanos, double peakMessagesPerSecond, long secondPortMessages) {
    public double messagesPerSecond() {
        return perSecond(messages);
    }

    public double bytesPerSecond() {
        return messagesPerSecond() * sizeBytes;
    }

    public double secondPortMessagesPerSecond() {
        return perSecond(secondPortMessages);
    }

    private double perSecond(long count) {
        return count * 1e9 / Math.max(1, windowNanos);
    }
}
