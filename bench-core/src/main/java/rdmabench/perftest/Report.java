package rdmabench.perftest;

import rdmabench.result.Throughput;

/** One row of a bandwidth table. Rates are in messages a second. */
public record Report(long sizeBytes, long iterations, double peakRate, double rate, double secondPortRate) {
    static final Report NONE = new Report(0, 0, 0, 0, 0);

    static Report of(Throughput throughput) {
        return new Report(
                throughput.sizeBytes(),
                throughput.messages(),
                throughput.peakMessagesPerSecond(),
                throughput.messagesPerSecond(),
                throughput.secondPortMessagesPerSecond());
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
}
