package rdmabench.model;

/**
 * A counter that moved. It covers the whole port, other programs included.
 *
 * @param port such as {@code mlx5_0:1}
 */
public record CounterChange(String port, String name, long before, long after) {
    /** A counter that fell was reset or wrapped around, and has then risen by at least its new value. */
    public long increase() {
        return after >= before ? after - before : after;
    }
}
