package rdmabench.perftest;

import rdmabench.os.RunException;
import rdmabench.result.BandwidthResult;
import rdmabench.result.Throughput;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;

/** One row of a bandwidth table. Rates are in messages a second. */
public record Report(long sizeBytes, long iterations, double peakRate, double rate, double secondPortRate) {
    private static final double IMPOSSIBLE_RATE = 1e15;

    static final Report NONE = new Report(0, 0, 0, 0, 0);

    static Report of(Throughput throughput) {
        return new Report(
                throughput.sizeBytes(),
                throughput.messages(),
                throughput.peakMessagesPerSecond(),
                throughput.messagesPerSecond(),
                throughput.secondPortMessagesPerSecond());
    }

    /** A counted receiver times fewer messages than it got, but its row shows them all. */
    static Report own(BandwidthResult result, TestSpec test) {
        Report report = of(result.sent().or(result::received).orElseThrow());
        return test.workload().length() instanceof RunLength.Counted counted
                ? report.withIterations(counted.messagesPerQp() * test.queues().qps())
                : report;
    }

    static Report sentAndReceived(BandwidthResult result) {
        Report sent = of(result.sent().orElseThrow());
        Report received = of(result.received().orElseThrow());
        return sent.plus(received).withIterations(sent.iterations() + received.iterations());
    }

    Report withIterations(long count) {
        return new Report(sizeBytes, count, peakRate, rate, secondPortRate);
    }

    /** Both directions together. As in perftest, the count stays this end's. */
    Report plus(Report other) {
        return new Report(
                sizeBytes,
                iterations,
                peakRate + other.peakRate,
                rate + other.rate,
                secondPortRate + other.secondPortRate);
    }

    /** Checks a report that came from the peer, and throws if its figures are impossible. */
    Report plausible() {
        if (sizeBytes < 1
                || sizeBytes > Integer.MAX_VALUE
                || iterations < 0
                || !isRate(peakRate)
                || !isRate(rate)
                || !isRate(secondPortRate)) {
            throw new RunException(
                    "the peer's report holds no usable figures; give both ends the same test and options");
        }
        return this;
    }

    private static boolean isRate(double value) {
        return value >= 0 && value < IMPOSSIBLE_RATE;
    }
}
