package rdmabench.result;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongBiFunction;
import java.util.stream.IntStream;
import rdmabench.loop.ProgressLog;

/**
 * Cuts the steady part of a counted run into slices.
 *
 * <p>Slices begin and end at the first completion of a window. Take 100 messages in flight and a round trip of 10 ms:
 * they complete in a burst of 1 ms, once every 10 ms. From message 1 to message 201 is 20 ms, which gives the true 10,000
 * a second. From message 1 to message 200 is 11 ms, which would give 18,000.
 *
 * <p>An edge also needs every thread to have just emptied its CQ. Otherwise the completions that were waiting would
 * count in the next slice with none of their time.
 */
public final class SteadyState {
    private static final int MAX_SLICES = 9;
    private static final int TIMELINE_STEPS = 64;
    /** The time of an edge must be known to this fraction of a slice. */
    private static final double PRECISION = 0.0025;

    private final List<ProgressLog> threads;
    private final int sizeBytes;

    /** How late a sleeping loop sees a completion, if it gets a CPU at once. */
    private final long usualDelayNanos;
    /** For each thread, the entries that start a window. */
    private final int[][] windowStarts;

    private SteadyState(List<ProgressLog> threads, int sizeBytes, long idleSleepNanos) {
        this.usualDelayNanos = 3 * idleSleepNanos;
        this.threads = threads;
        this.sizeBytes = sizeBytes;
        this.windowStarts = new int[threads.size()][];
        Arrays.setAll(
                windowStarts,
                i -> IntStream.range(0, threads.get(i).count())
                        .filter(threads.get(i)::startsSteadyWindow)
                        .toArray());
    }

    /** The one slice is {@code whole} if the run has no two usable edges. */
    public static SteadyRun of(List<ProgressLog> threads, Throughput whole, long idleSleepNanos) {
        SteadyState run = new SteadyState(threads, whole.sizeBytes(), idleSleepNanos);
        SteadyRun.Span busy = new SteadyRun.Span(
                threads.stream().mapToLong(log -> log.nanos(0)).min().orElseThrow(),
                threads.stream()
                        .mapToLong(log -> log.nanos(lastEntry(log)))
                        .max()
                        .orElseThrow());
        List<Long> completed = IntStream.rangeClosed(0, TIMELINE_STEPS)
                .mapToObj(step -> run.interpolatedBy(busy.fromNanos() + busy.nanos() * step / TIMELINE_STEPS))
                .toList();
        return new SteadyRun(run.slices(whole), busy, completed);
    }

    private List<Throughput> slices(Throughput whole) {
        List<Long> candidates = candidates();
        for (int slices = Math.min(MAX_SLICES, candidates.size() - 1); slices > 0; slices--) {
            List<Long> edges = edges(candidates, slices);
            if (edges.size() > slices) {
                return cut(edges);
            }
        }
        return List.of(whole);
    }

    private long interpolatedBy(long nanos) {
        double messages = 0;
        for (ProgressLog log : threads) {
            int to = Math.min(lastEntry(log), firstAtOrAfter(nanos, log.count(), log::nanos));
            int from = Math.max(0, to - 1);
            double share =
                    Math.clamp((double) (nanos - log.nanos(from)) / Math.max(1, log.nanos(to) - log.nanos(from)), 0, 1);
            messages += (1 - share) * log.completed(from) + share * log.completed(to);
        }
        return Math.round(messages);
    }

    private static int lastEntry(ProgressLog log) {
        return Math.max(0, log.count() - 1);
    }

    /** The times at which the last thread to start began a window, while no thread had begun to drain. */
    private List<Long> candidates() {
        int leader = 0;
        long end = Long.MAX_VALUE;
        for (int thread = 0; thread < threads.size(); thread++) {
            int[] starts = windowStarts[thread];
            if (starts.length < 2) {
                return List.of();
            }
            leader = threads.get(thread).nanos(0) > threads.get(leader).nanos(0) ? thread : leader;
            end = Math.min(end, threads.get(thread).nanos(starts[starts.length - 1]));
        }
        List<Long> times = new ArrayList<>();
        for (int entry : windowStarts[leader]) {
            if (threads.get(leader).nanos(entry) <= end) {
                times.add(threads.get(leader).nanos(entry));
            }
        }
        // The first window is still part of the ramp, as it was posted all at once.
        return times.size() > 2 ? times.subList(1, times.size()) : times;
    }

    /** Picks evenly spread edges. Returns too few if the threads were not running at enough of the candidates. */
    private List<Long> edges(List<Long> candidates, int slices) {
        // The median window sets the length, so that one long pause does not make all other slices look too short.
        long[] windows = IntStream.range(1, candidates.size())
                .mapToLong(i -> candidates.get(i) - candidates.get(i - 1))
                .sorted()
                .toArray();
        long sliceNanos = windows[windows.length / 2] * windows.length / slices;
        List<Long> usable = candidates.stream()
                .filter(nanos -> uncertaintyNanos(nanos) <= PRECISION * sliceNanos)
                .toList();
        List<Long> edges = new ArrayList<>();
        for (int edge = 0; edge <= slices && !usable.isEmpty(); edge++) {
            long nanos = usable.get(edge * (usable.size() - 1) / slices);
            if (edges.isEmpty() || nanos - edges.getLast() > sliceNanos / 3) {
                edges.add(nanos);
            }
        }
        return edges;
    }

    /** How long before this time a completion may have arrived that some thread had not yet seen. */
    private long uncertaintyNanos(long nanos) {
        long longest = 0;
        for (ProgressLog log : threads) {
            int entry = firstAtOrAfter(nanos, log.count(), log::nanos);
            longest = Math.max(longest, nanos - log.pollNanos(entry));
            // In a stream, a poll at the edge is enough. A burst must also be seen as it begins.
            if (log.comesInBursts() || log.nanos(entry) != nanos) {
                longest = Math.max(longest, nanos - log.earliestNanos(entry) - usualDelayNanos);
            }
        }
        return longest;
    }

    /**
     * The edges are at whole windows of one thread only. Another thread's burst may fall on either side of one, so its windows
     * are spread evenly over their time. That overstates a slice if threads took bandwidth from each other, and then the plain counts are used.
     */
    private List<Throughput> cut(List<Long> edges) {
        List<Throughput> counted = cut(edges, this::countedBy);
        List<Throughput> slices = steadier(cut(edges, nanos -> spreadBy(nanos, ProgressLog::completed)), counted);
        // A sleeping loop finds more of one burst than of the next when it wakes, so whole bursts may be more exact.
        return usualDelayNanos > 0 && threads.getFirst().comesInBursts()
                ? steadier(slices, cut(edges, nanos -> spreadBy(nanos, ProgressLog::completedBeforeWindow)))
                : slices;
    }

    private static List<Throughput> steadier(List<Throughput> preferred, List<Throughput> other) {
        return fastest(preferred) > fastest(other) * (1 + PRECISION) ? other : preferred;
    }

    private List<Throughput> cut(List<Long> edges, LongUnaryOperator messagesBy) {
        List<Throughput> slices = new ArrayList<>();
        for (int i = 1; i < edges.size(); i++) {
            long from = edges.get(i - 1);
            long to = edges.get(i);
            slices.add(new Throughput(
                    sizeBytes, messagesBy.applyAsLong(to) - messagesBy.applyAsLong(from), to - from, 0, 0));
        }
        return slices;
    }

    private static double fastest(List<Throughput> slices) {
        return slices.stream().mapToDouble(Throughput::messagesPerSecond).max().orElseThrow();
    }

    private long countedBy(long nanos) {
        long messages = 0;
        for (ProgressLog log : threads) {
            messages += log.completed(firstAtOrAfter(nanos + 1, log.count(), log::nanos) - 1);
        }
        return messages;
    }

    private long spreadBy(long nanos, ToLongBiFunction<ProgressLog, Integer> count) {
        double messages = 0;
        for (int thread = 0; thread < threads.size(); thread++) {
            ProgressLog log = threads.get(thread);
            int[] starts = windowStarts[thread];
            int next = Math.max(1, firstAtOrAfter(nanos, starts.length, i -> log.nanos(starts[i])));
            int from = starts[next - 1];
            int to = starts[next];
            double share = (double) (nanos - log.nanos(from)) / Math.max(1, log.nanos(to) - log.nanos(from));
            messages += (1 - share) * count.applyAsLong(log, from) + share * count.applyAsLong(log, to);
        }
        return Math.round(messages);
    }

    /** Searches {@code count} rising times. Returns {@code count} if all are earlier. */
    private static int firstAtOrAfter(long nanos, int count, IntToLongFunction times) {
        int low = 0;
        int high = count;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (times.applyAsLong(middle) < nanos) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
