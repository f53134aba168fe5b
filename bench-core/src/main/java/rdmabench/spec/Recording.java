package rdmabench.spec;

/**
 * What a run keeps beyond its totals.
 *
 * @param peak whether a counted bandwidth run looks for its best stretch
 * @param everySample whether a counted latency run keeps each sample, however long it is
 */
public record Recording(boolean peak, boolean everySample) {
    public static final Recording DEFAULT = new Recording(false, false);
    public static final int MAX_KEPT_SAMPLES = 10_000_000;
}
