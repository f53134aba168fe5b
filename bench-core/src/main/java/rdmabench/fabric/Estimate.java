package rdmabench.fabric;

import java.util.function.Consumer;
import rdmabench.campaign.Progress;

/** Tells how far a stage has come, and the time that the rest will take at the pace so far. */
final class Estimate {
    private final long startNanos = System.nanoTime();
    private final Progress.Stage stage;
    private final Consumer<Progress> progress;

    Estimate(Progress.Stage stage, Consumer<Progress> progress) {
        this.stage = stage;
        this.progress = progress;
    }

    void show(String step, double shareDone) {
        long seconds = shareDone > 0
                ? (long) Math.ceil((System.nanoTime() - startNanos) / 1e9 * (1 - shareDone) / shareDone)
                : 0;
        String left = seconds < 120 ? seconds + " s" : Math.ceilDiv(seconds, 60) + " min";
        progress.accept(new Progress(stage, seconds == 0 ? step : step + ", about " + left + " left"));
    }
}
