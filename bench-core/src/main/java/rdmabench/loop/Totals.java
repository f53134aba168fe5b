package rdmabench.loop;

/** Message counts in which {@link Long#MAX_VALUE} means no limit. */
final class Totals {
    private Totals() {}

    static long of(long perLane, int lanes) {
        return perLane == Long.MAX_VALUE ? perLane : perLane * lanes;
    }
}
