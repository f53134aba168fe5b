package rdmabench.os;

/** A clock that moves only when it is told to, or when someone sleeps on it. */
public class ManualClock extends Clock {
    private long now;

    public void set(long nanos) {
        now = nanos;
    }

    @Override
    public long nanos() {
        return now;
    }

    @Override
    public void sleep(long nanos) {
        now += Math.max(0, nanos);
    }
}
