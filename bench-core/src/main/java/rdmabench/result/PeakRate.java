package rdmabench.result;

import java.util.List;
import rdmabench.loop.Marks;

/**
 * The best rate over any time span of a run. A span counts only messages that were both posted and completed inside
 * it, so the peak is never above what the link carried.
 */
public final class PeakRate {
    private static final int MAX_PASSES = 50;

    private final long[] nanos;
    private final long[] posted;
    private final long[] completed;

    /** Merges the threads' marks. Between two of a thread's marks, it takes the count that lowers the rate. */
    private PeakRate(List<Marks> threads) {
        int count = 0;
        for (Marks marks : threads) {
            count += marks.count();
        }
        nanos = new long[count];
        posted = new long[count];
        completed = new long[count];
        int[] next = new int[threads.size()];
        for (int i = 0; i < count; i++) {
            int earliest = earliest(threads, next);
            nanos[i] = threads.get(earliest).nanos(next[earliest]++);
            for (int thread = 0; thread < next.length; thread++) {
                Marks marks = threads.get(thread);
                int latest = Math.max(0, next[thread] - 1);
                posted[i] += marks.posted(thread == earliest ? latest : Math.min(next[thread], marks.count() - 1));
                completed[i] += marks.completed(latest);
            }
        }
    }

    private static int earliest(List<Marks> threads, int[] next) {
        int earliest = -1;
        for (int thread = 0; thread < next.length; thread++) {
            Marks marks = threads.get(thread);
            if (next[thread] < marks.count()
                    && (earliest < 0
                            || marks.nanos(next[thread]) - threads.get(earliest).nanos(next[earliest]) < 0)) {
                earliest = thread;
            }
        }
        return earliest;
    }

    /** Each pass finds the stretch that beats the best rate so far by most (Dinkelbach's method); a few suffice. */
    public static double messagesPerSecond(List<Marks> threads) {
        PeakRate run = new PeakRate(threads);
        double best = 0;
        for (int pass = 0; pass < MAX_PASSES; pass++) {
            double better = run.improveOn(best);
            if (better <= best) {
                break;
            }
            best = better;
        }
        return best * 1e9;
    }

    private double improveOn(double rate) {
        int from = 0;
        double bestSurplus = 0;
        double bestRate = rate;
        for (int to = 1; to < nanos.length; to++) {
            long elapsed = nanos[to] - nanos[from];
            long messages = completed[to] - posted[from];
            double surplus = messages - rate * elapsed;
            if (surplus > bestSurplus && elapsed > 0) {
                bestSurplus = surplus;
                bestRate = (double) messages / elapsed;
            }
            if (posted[to] - posted[from] < rate * elapsed) {
                from = to;
            }
        }
        return bestRate;
    }
}
