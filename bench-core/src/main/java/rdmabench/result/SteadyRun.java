package rdmabench.result;

import java.util.List;

/**
 * The sender's counted run without its ramp and drain. Times are those of {@link System#nanoTime} on the sender's host.
 *
 * @param slices 1 to 9 consecutive parts. Their total messages over their total time is the steady rate. A run with no steady part
 *     is one slice; let each QP send at least 16 messages, and for reads four times its outstanding requests
 * @param busy from the run's first completion to about its last
 * @param completed the messages completed at evenly spaced times, from the start of {@code busy} to its end; at least two
 */
public record SteadyRun(List<Throughput> slices, Span busy, List<Long> completed) {
    /** A stretch of time. It is empty unless it ends after it begins. */
    public record Span(long fromNanos, long toNanos) {
        public Span shared(Span other) {
            return new Span(Math.max(fromNanos, other.fromNanos), Math.min(toNanos, other.toNanos));
        }

        public Span covering(Span other) {
            return new Span(Math.min(fromNanos, other.fromNanos), Math.max(toNanos, other.toNanos));
        }

        public long nanos() {
            return Math.max(0, toNanos - fromNanos);
        }
    }

    public SteadyRun {
        slices = List.copyOf(slices);
        completed = List.copyOf(completed);
    }

    public Throughput within(Span span) {
        long messages = Math.round(completedBy(span.toNanos()) - completedBy(span.fromNanos()));
        return new Throughput(slices.getFirst().sizeBytes(), messages, span.nanos(), 0, 0);
    }

    private double completedBy(long nanos) {
        int steps = completed.size() - 1;
        double place = steps * Math.clamp((double) (nanos - busy.fromNanos()) / Math.max(1, busy.nanos()), 0, 1);
        int step = Math.min((int) place, steps - 1);
        return completed.get(step) + (place - step) * (completed.get(step + 1) - completed.get(step));
    }
}
