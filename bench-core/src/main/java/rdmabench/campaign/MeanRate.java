package rdmabench.campaign;

import java.time.Duration;
import java.util.List;
import rdmabench.model.Bandwidth;
import rdmabench.model.Timeline;
import rdmabench.result.Throughput;

/** The mean of consecutive runs of one test, with none left out. */
public final class MeanRate {
    private final int sizeBytes;
    private final Timeline timeline = new Timeline();
    private List<Double> lastSamples = List.of();
    private long messages;
    private long nanos;

    public MeanRate(int sizeBytes) {
        this.sizeBytes = sizeBytes;
    }

    public void add(Bandwidth run) {
        double seconds = run.windowSeconds().orElseThrow();
        timeline.add(nanos / 1e9, seconds, run.gbps());
        messages += Math.round(run.gbps() * 1e9 * seconds / Byte.SIZE / sizeBytes);
        nanos += Math.round(seconds * 1e9);
        lastSamples = run.samplesGbps();
    }

    /** The measured time so far. */
    public Duration length() {
        return Duration.ofNanos(nanos);
    }

    public Bandwidth mean() {
        return Bandwidth.of(new Throughput(sizeBytes, messages, nanos, 0, 0))
                .with(timeline.slices())
                .withSamples(lastSamples);
    }
}
