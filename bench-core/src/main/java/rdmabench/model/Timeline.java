package rdmabench.model;

import java.util.ArrayList;
import java.util.List;

/** Bandwidth over time in bounded memory: when it is full, neighbouring slices merge and keep their lowest rate. */
public final class Timeline {
    static final int MAX_SLICES = 1000;

    private final List<Bandwidth.Slice> slices = new ArrayList<>();
    private long intervalsPerSlice = 1;
    private long intervals;

    public void add(double startSeconds, double seconds, double gbps) {
        if (intervals == MAX_SLICES * intervalsPerSlice) {
            for (int i = 0; i < MAX_SLICES / 2; i++) {
                slices.set(i, merge(slices.get(2 * i), slices.get(2 * i + 1)));
            }
            slices.subList(MAX_SLICES / 2, MAX_SLICES).clear();
            intervalsPerSlice *= 2;
        }
        Bandwidth.Slice slice = new Bandwidth.Slice(startSeconds, seconds, gbps, gbps);
        slices.add(intervals++ % intervalsPerSlice == 0 ? slice : merge(slices.removeLast(), slice));
    }

    private static Bandwidth.Slice merge(Bandwidth.Slice first, Bandwidth.Slice second) {
        double seconds = first.seconds() + second.seconds();
        double gigabits = first.gbps() * first.seconds() + second.gbps() * second.seconds();
        return new Bandwidth.Slice(
                first.startSeconds(),
                seconds,
                seconds > 0 ? gigabits / seconds : 0,
                Math.min(first.lowestGbps(), second.lowestGbps()));
    }

    public List<Bandwidth.Slice> slices() {
        return List.copyOf(slices);
    }
}
