package rdmabench.fabric;

import java.util.function.Consumer;

/** Tells how far a stage has come, and the time that the rest will take at the pace so far. */
final class Estimate {
    private final long startNanos = System.nanoTime();
    private final Consumer<String> progress;

    Estimate(Consumer<String> progress) {
        this.progress = progress;
    }

    void show(String step, double shareDone) {
        long seconds = shareDone > 0
                ? (long) Math.ceil((System.nanoTime() - startNanos) / 1e9 * (1 - shareDone) / shareDone)
                : 0;
        progress.accept(step
                + (seconds == 0
                        ? ""
                        : ", about " + (seconds < 120 ? seconds + " s" : Math.ceilDiv(seconds, 60) + " min")
                                + " left"));
    }
}
