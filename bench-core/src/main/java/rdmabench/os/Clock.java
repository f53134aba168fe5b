package rdmabench.os;

import java.util.concurrent.locks.LockSupport;

/** The time, which tests replace. The product has no subclass, so the JIT calls these methods directly. */
@Jit.Inlined
public class Clock {
    public static final Clock SYSTEM = new Clock();

    protected Clock() {}

    public long nanos() {
        return System.nanoTime();
    }

    /** May return early. */
    public void sleep(long nanos) {
        LockSupport.parkNanos(nanos);
    }
}
