package rdmabench.spec;

/**
 * What a run keeps beyond its totals.
 *
 * @param peak whether a counted bandwidth run looks for its best stretch
 * @param everySample whether a counted latency run keeps each sample, however long it is
 * @param steadyState whether a counted bandwidth run fills {@code BandwidthResult.steady()}
 */
public record Recording(boolean peak, boolean everySample, boolean steadyState) {
    public static final Recording DEFAULT = new Recording(false, false);
    public static final Recording STEADY_STATE = new Recording(false, false, true);
    public static final int MAX_KEPT_SAMPLES = 10_000_000;

    public Recording(boolean peak, boolean everySample) {
        this(peak, everySample, false);
    }
}
