package rdmabench.endpoint;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import rdmabench.loop.Stop;

/** Lets a run's threads start together. They sleep until {@link #open}, and then spin until the last one is awake. */
final class StartBarrier {
    private final CompletableFuture<Void> opened = new CompletableFuture<>();
    private final AtomicInteger absent;
    private final Stop stop;

    StartBarrier(int threads, Stop stop) {
        this.absent = new AtomicInteger(threads);
        this.stop = stop;
    }

    void open() {
        opened.complete(null);
    }

    /** Returns false if the run was stopped before it began. */
    boolean await() {
        opened.join();
        absent.decrementAndGet();
        while (absent.get() > 0 && !stop.isRequested()) {
            Thread.onSpinWait();
        }
        return !stop.isRequested();
    }
}
