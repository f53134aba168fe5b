package rdmabench.result;

import java.util.ArrayList;
import java.util.List;

/**
 * The sender's counted run without its ramp and drain. Times are those of {@link System#nanoTime} on the sender's host.
 *
 * @param busy a time in which the run surely had messages in flight
 * @param slices 1 to 9 consecutive parts. Their total messages over their total time is the steady rate. A run with no steady part
 *     is one slice; let each QP send at least 16 messages, and for reads four times its outstanding requests
 */
public record SteadyRun(Span busy, long firstSliceNanos, List<Throughput> slices) {
    /** A slice counts as inside a span if this fraction of it is. */
    private static final double NEARLY_ALL = 0.97;

    /** A stretch of time. It is empty unless it ends after it begins. */
    public record Span(long fromNanos, long toNanos) {
        public Span shared(Span other) {
            return new Span(Math.max(fromNanos, other.fromNanos), Math.min(toNanos, other.toNanos));
        }

        long nanos() {
            return Math.max(0, toNanos - fromNanos);
        }
    }

    public SteadyRun {
        slices = List.copyOf(slices);
    }

    public List<Throughput> slicesInside(Span span) {
        List<Throughput> inside = new ArrayList<>();
        long from = firstSliceNanos;
        for (Throughput slice : slices) {
            long to = from + slice.windowNanos();
            if (span.shared(new Span(from, to)).nanos() >= NEARLY_ALL * slice.windowNanos()) {
                inside.add(slice);
            }
            from = to;
        }
        return inside;
    }

    /** The least that can have been sent in the span, on a link that carries at most {@code ceilingGbps} at other times. */
    public Throughput leastInside(Span span, double ceilingGbps) {
        int sizeBytes = slices.getFirst().sizeBytes();
        long nanos = slices.stream().mapToLong(Throughput::windowNanos).sum();
        long inside =
                span.shared(new Span(firstSliceNanos, firstSliceNanos + nanos)).nanos();
        long mostOutside = (long) (ceilingGbps * (nanos - inside) / Byte.SIZE / sizeBytes);
        long messages = slices.stream().mapToLong(Throughput::messages).sum() - mostOutside;
        return new Throughput(sizeBytes, inside == 0 ? 0 : Math.max(0, messages), Math.max(1, inside), 0, 0);
    }
}
