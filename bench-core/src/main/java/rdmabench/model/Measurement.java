package rdmabench.model;

import java.util.Optional;
import java.util.OptionalDouble;
import rdmabench.spec.Operation;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Transport;

/**
 * One test at one size in one direction. It has either a bandwidth or a latency.
 *
 * @param streams QPs or TCP connections
 * @param ceilingGbps the most that this size and flow could reach
 * @param limit what sets the figure, where the run knew it
 */
public record Measurement(
        Verb operation,
        Protocol transport,
        int sizeBytes,
        Flow flow,
        Purpose purpose,
        Memory memory,
        int streams,
        int threads,
        Optional<Bandwidth> bandwidth,
        Optional<Latency> latency,
        OptionalDouble ceilingGbps,
        Optional<Limit> limit) {
    /** Each {@link Operation}, and a TCP stream. */
    public enum Verb {
        SEND,
        SEND_WITH_IMMEDIATE,
        WRITE,
        WRITE_WITH_IMMEDIATE,
        READ,
        FETCH_AND_ADD,
        COMPARE_AND_SWAP,
        TCP;

        public static Verb of(Operation operation) {
            return valueOf(operation.name());
        }
    }

    /** Each {@link Transport}, the two that only perftest's logs have, and TCP. */
    public enum Protocol {
        RC,
        UC,
        UD,
        XRC,
        RAW_PACKET,
        DC,
        SRD,
        TCP;

        public static Protocol of(Transport transport) {
            return valueOf(transport.name());
        }
    }

    /** Why the test was run, and so what else was running. */
    public enum Purpose {
        FIRST_TRY,
        /** All rails between two hosts were loaded at once. */
        TOGETHER,
        /** A second try, beside the retests of other ports. */
        RETEST,
        /** A second try, with no other test running. */
        RETEST_ALONE,
        /** One of several senders to one port. */
        INCAST,
        /** The stream of a soak whose every byte is checked. */
        VERIFIED,
        /** The stream of a soak that fills the link. The link's rate is the sum of both streams. */
        UNVERIFIED,
        /** A latency, taken while a soak fills the link. */
        UNDER_LOAD,
        /** One direction of a bidirectional test. */
        HALF_OF_TWO_WAY
    }

    /** Where the buffers were. */
    public enum Memory {
        HOST,
        GPU
    }

    /** What sets a figure. */
    public enum Limit {
        /** The wire or the PCIe link. */
        LINK,
        HOST_CPU,
        /** The number of reads that the adapter allows in flight. */
        OUTSTANDING_READS
    }

    public Measurement {
        if (bandwidth.isPresent() == latency.isPresent()) {
            throw new IllegalArgumentException("a measurement has either a bandwidth or a latency");
        }
    }

    public static Measurement of(TestSpec test, int sizeBytes, Flow flow, Bandwidth bandwidth) {
        return of(test, sizeBytes, flow, Optional.of(bandwidth), Optional.empty());
    }

    public static Measurement of(TestSpec test, int sizeBytes, Flow flow, Latency latency) {
        return of(test, sizeBytes, flow, Optional.empty(), Optional.of(latency));
    }

    private static Measurement of(
            TestSpec test, int sizeBytes, Flow flow, Optional<Bandwidth> bandwidth, Optional<Latency> latency) {
        return new Measurement(
                Verb.of(test.workload().operation()),
                Protocol.of(test.workload().transport()),
                sizeBytes,
                flow,
                Purpose.FIRST_TRY,
                test.memory().isOnGpu() ? Memory.GPU : Memory.HOST,
                test.queues().qps(),
                test.placement().threads(),
                bandwidth,
                latency,
                OptionalDouble.empty(),
                Optional.empty());
    }

    /** Each stream has a thread of its own. */
    public static Measurement ofTcp(int streams, int sizeBytes, Flow flow, Bandwidth bandwidth) {
        return new Measurement(
                Verb.TCP,
                Protocol.TCP,
                sizeBytes,
                flow,
                Purpose.FIRST_TRY,
                Memory.HOST,
                streams,
                streams,
                Optional.of(bandwidth),
                Optional.empty(),
                OptionalDouble.empty(),
                Optional.of(Limit.HOST_CPU));
    }

    public boolean is(Operation other) {
        return operation == Verb.of(other);
    }

    public Measurement withBandwidth(Bandwidth other) {
        return new Measurement(
                operation,
                transport,
                sizeBytes,
                flow,
                purpose,
                memory,
                streams,
                threads,
                Optional.of(other),
                latency,
                ceilingGbps,
                limit);
    }

    public Measurement withFlow(Flow other) {
        return with(other, purpose, memory, ceilingGbps, limit);
    }

    public Measurement withPurpose(Purpose other) {
        return with(flow, other, memory, ceilingGbps, limit);
    }

    public Measurement withMemory(Memory other) {
        return with(flow, purpose, other, ceilingGbps, limit);
    }

    public Measurement withCeiling(double gbps) {
        return with(flow, purpose, memory, OptionalDouble.of(gbps), limit);
    }

    public Measurement withLimit(Limit other) {
        return with(flow, purpose, memory, ceilingGbps, Optional.of(other));
    }

    private Measurement with(
            Flow flow, Purpose purpose, Memory memory, OptionalDouble ceilingGbps, Optional<Limit> limit) {
        return new Measurement(
                operation,
                transport,
                sizeBytes,
                flow,
                purpose,
                memory,
                streams,
                threads,
                bandwidth,
                latency,
                ceilingGbps,
                limit);
    }
}
