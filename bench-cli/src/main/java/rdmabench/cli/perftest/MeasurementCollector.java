package rdmabench.cli.perftest;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import rdmabench.model.Bandwidth;
import rdmabench.model.Flow;
import rdmabench.model.Latency;
import rdmabench.model.Measurement;
import rdmabench.model.Timeline;
import rdmabench.perftest.Report;
import rdmabench.perftest.SessionSpec;
import rdmabench.result.LatencyResult;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;

/**
 * Turns a session's rows into a document's measurements. The intervals of an endless run are summed into one
 * measurement.
 */
final class MeasurementCollector {
    /** In a shorter slice, one large message would make a visible difference. */
    private static final long SHORTEST_SLICE_NANOS = 25_000_000;

    private record Key(int sizeBytes, Flow flow) {}

    private final Workload workload;
    /** Of the only traffic of a one-way test, or of this end's half of a two-way one. */
    private final Flow flow;

    private final Map<Key, Bandwidth> bandwidths = new LinkedHashMap<>();
    private final Map<Key, Latency> latencies = new LinkedHashMap<>();
    /** As if each message were one byte: the size comes with the row. */
    private Timeline timeline = new Timeline();

    private long startNanos;
    private long lastNanos;
    private long lastMessages;

    MeasurementCollector(SessionSpec spec) {
        workload = spec.test().workload();
        flow = Flow.of(
                workload.operation(),
                workload.metric(),
                workload.bidirectional() ? spec.control().isClient() : !spec.reversed());
    }

    /** Takes how many messages this end had completed at time {@code nanos}. */
    synchronized void progress(long nanos, long messages) {
        if (lastMessages == 0) {
            startNanos = nanos;
        } else if (nanos - lastNanos < SHORTEST_SLICE_NANOS) {
            return;
        } else {
            double seconds = (nanos - lastNanos) / 1e9;
            timeline.add(
                    (lastNanos - startNanos) / 1e9, seconds, Bandwidth.gbps((messages - lastMessages) / seconds, 1));
        }
        lastNanos = nanos;
        lastMessages = messages;
    }

    /** A row of the table. In a two-way test it is a sum, and the halves are given where the ends exchanged them. */
    synchronized void bandwidth(Report row, List<Report> halves) {
        // Progress counts what this end sends, and what it gets if it posts receives.
        Flow sampled = workload.bidirectional() && workload.usesReceives() ? Flow.BOTH : flow;
        if (halves.isEmpty()) {
            add(workload.bidirectional() ? Flow.BOTH : flow, row, row.iterations(), windowSeconds(row));
        } else {
            Report local = halves.getFirst();
            Report remote = halves.getLast();
            add(Flow.BOTH, row, local.iterations() + remote.iterations(), windowSeconds(local));
            add(flow, local, local.iterations(), windowSeconds(local));
            add(flow == Flow.A_TO_B ? Flow.B_TO_A : Flow.A_TO_B, remote, remote.iterations(), windowSeconds(remote));
        }
        bandwidths.computeIfPresent(
                new Key((int) row.sizeBytes(), sampled),
                (_, bandwidth) -> bandwidth.with(timeline.slices().stream()
                        .map(slice -> new Bandwidth.Slice(
                                slice.startSeconds(),
                                slice.seconds(),
                                slice.gbps() * row.sizeBytes(),
                                slice.lowestGbps() * row.sizeBytes()))
                        .toList()));
        if (workload.sweep()) {
            timeline = new Timeline();
            lastMessages = 0;
        }
    }

    /** A report carries no window, not even a peer's, but its rate is its count over that window. */
    private double windowSeconds(Report report) {
        if (report.rate() > 0) {
            return report.iterations() / report.rate();
        }
        return workload.length() instanceof RunLength.Endless endless
                ? endless.interval().toNanos() / 1e9
                : 0;
    }

    private void add(Flow way, Report report, long messages, double seconds) {
        int size = (int) report.sizeBytes();
        OptionalDouble peak = report.peakRate() > 0
                ? OptionalDouble.of(Bandwidth.gbps(report.peakRate(), size))
                : OptionalDouble.empty();
        bandwidths.merge(
                new Key(size, way),
                new Bandwidth(
                        Bandwidth.gbps(report.rate(), size),
                        report.rate(),
                        peak,
                        messages,
                        OptionalDouble.of(seconds),
                        List.of()),
                (earlier, _) -> {
                    double total = earlier.windowSeconds().orElseThrow() + seconds;
                    double rate = (earlier.messages() + messages) / total;
                    return new Bandwidth(
                            Bandwidth.gbps(rate, size),
                            rate,
                            OptionalDouble.empty(),
                            earlier.messages() + messages,
                            OptionalDouble.of(total),
                            List.of());
                });
    }

    synchronized void latency(LatencyResult result) {
        latencies.put(new Key(result.sizeBytes(), flow), Latency.of(result));
    }

    synchronized List<Measurement> measurements(TestSpec test) {
        List<Measurement> all = new ArrayList<>();
        bandwidths.forEach((key, bandwidth) -> {
            Measurement measurement = Measurement.of(test, key.sizeBytes(), key.flow(), bandwidth);
            all.add(
                    workload.bidirectional() && key.flow() != Flow.BOTH
                            ? measurement.withPurpose(Measurement.Purpose.HALF_OF_TWO_WAY)
                            : measurement);
        });
        latencies.forEach((key, latency) -> all.add(Measurement.of(test, key.sizeBytes(), key.flow(), latency)));
        return all;
    }
}
