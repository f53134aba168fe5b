package rdmabench.soak;

/**
 * What one direction of a link carried since the last sample.
 *
 * @param stallNanos the longest time in which no write of either stream completed
 * @param batchBytes the most that can cross the link between two completions of one stream
 * @param lostShare the most, as a fraction of the time, that our own threads may have left the link idle
 */
record Sample(Part unverified, Part verified, long stallNanos, long batchBytes, double lostShare) {
    static final Sample NOTHING = new Sample(new Part(0, 0), new Part(0, 0), 0, 0, 0);

    /** One stream. Each has its own clock, so the two windows differ slightly. */
    record Part(long bytes, long nanos) {
        double gbps() {
            return (double) bytes * Byte.SIZE / Math.max(1, nanos);
        }
    }

    /** The link's rate in this direction. */
    double gbps() {
        return unverified.gbps() + verified.gbps();
    }

    /** The same bytes over a longer time, for an interval in which the traffic ran only in part. */
    Sample spreadOver(long nanos) {
        return new Sample(
                new Part(unverified.bytes(), nanos),
                new Part(verified.bytes(), nanos),
                stallNanos,
                batchBytes,
                lostShare);
    }
}
