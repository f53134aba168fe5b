package rdmabench.perftest;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import rdmabench.endpoint.LocalPort;
import rdmabench.spec.LinkLayer;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;

/** The negotiation record: one end's options, as perftest 6.28 and later exchange them. */
final class Terms {
    static final int BYTES = 320;
    /** The size in a perftest built without libmlx5. */
    static final int SHORT_BYTES = 312;

    private static final int NEEDS_GID_OFFSET = 128;
    private static final int HEARTBEAT_MILLIS_OFFSET = 132;
    private static final int PAUSE_MILLIS_OFFSET = 136;
    /** Inside a raw {@code ibv_device_attr}, so in the host's byte order. */
    private static final int READ_LIMIT_OFFSET = 224;

    private static final int DEFAULT_SECONDS = 5;
    private static final int ENDLESS_MODE = 2;

    private final ByteBuffer record;

    Terms(byte[] record) {
        this.record = ByteBuffer.wrap(record);
    }

    /** {@code readLimit} is the device's, and {@code credits} says whether sends are paced by the receiver. */
    static Terms of(SessionSpec session, TestSpec test, LocalPort port, int readLimit, boolean credits) {
        Terms terms = new Terms(new byte[BYTES]);
        terms.describe(test.workload());
        Workload workload = test.workload();
        terms.set(Term.UNIT, session.unit() == RateUnit.MEBIBYTES);
        terms.set(Term.QPS, (long) test.queues().qps() * workload.queuePairsPerStream());
        terms.set(Term.CM, session.control().method() != ControlSpec.Method.TCP);
        terms.set(Term.ROLE, session.reversed());
        terms.set(Term.CM_QPS, session.control().method() == ControlSpec.Method.CM);
        terms.set(Term.MULTICAST, test.path().multicastGroup().isPresent());
        terms.set(Term.DUAL_PORT, session.port().dualPort());
        terms.set(Term.PER_PORT, session.reportsPerPort());
        terms.set(Term.NO_ENHANCED_REORDER, session.control().echoes().noEnhancedReorder());
        if (workload.length() instanceof RunLength.Endless) {
            terms.set(Term.ITERATIONS, session.control().echoes().endlessIterations());
        }
        terms.set(Term.VERIFIED_DEPTH, workload.verified() ? test.queues().txDepth() : 0);
        terms.set(Term.CREDIT_DEPTH, credits ? test.queues().rxDepth() : 0);
        terms.set(Term.LINK_LAYER, port.linkLayer() == LinkLayer.ETHERNET);
        terms.record.putInt(NEEDS_GID_OFFSET, port.needsGid() ? 1 : 0);
        terms.record.putInt(HEARTBEAT_MILLIS_OFFSET, (int)
                Heartbeat.intervalFor(test.timeout()).toMillis());
        terms.record.putLong(
                PAUSE_MILLIS_OFFSET,
                test.pacing().longestSilence(workload.sizeBytes(), 1).toMillis());
        terms.hostOrder().putInt(READ_LIMIT_OFFSET, readLimit);
        return terms;
    }

    private void describe(Workload workload) {
        set(
                Term.CONNECTION,
                switch (workload.transport()) {
                    case RC -> 0;
                    case UC -> 1;
                    case UD -> 2;
                    case RAW_PACKET -> 3;
                    case XRC -> 4;
                });
        set(
                Term.VERB,
                switch (workload.operation()) {
                    case SEND -> 0;
                    case SEND_WITH_IMMEDIATE -> 1;
                    case WRITE -> 2;
                    case WRITE_WITH_IMMEDIATE -> 3;
                    case READ -> 4;
                    case FETCH_AND_ADD, COMPARE_AND_SWAP -> 5;
                });
        set(Term.TEST, workload.metric() == Metric.BANDWIDTH);
        set(Term.ATOMIC_TYPE, workload.operation() == Operation.FETCH_AND_ADD);
        set(Term.SIZE, workload.sizeBytes());
        set(Term.VALIDATION, workload.verified());
        set(Term.BIDIRECTIONAL, workload.bidirectional());
        set(Term.MODE, workload.sweep());
        set(Term.SECONDS, DEFAULT_SECONDS);
        if (workload.length() instanceof RunLength.Counted counted) {
            set(Term.ITERATIONS, counted.messagesPerQp());
        } else if (workload.length() instanceof RunLength.Timed timed) {
            set(Term.TIMED, true);
            set(Term.SECONDS, timed.total().toSeconds());
        } else if (workload.length() instanceof RunLength.Endless endless) {
            set(Term.MODE, ENDLESS_MODE);
            set(Term.TIMED, true);
            set(Term.SECONDS, endless.interval().toSeconds());
        }
    }

    long get(Term term) {
        return term.isLong() ? record.getLong(term.offset) : record.getInt(term.offset);
    }

    void set(Term term, long value) {
        if (term.isLong()) {
            record.putLong(term.offset, value);
        } else {
            record.putInt(term.offset, (int) value);
        }
    }

    private void set(Term term, boolean value) {
        set(term, value ? 1 : 0);
    }

    private ByteBuffer hostOrder() {
        return record.duplicate().order(ByteOrder.nativeOrder());
    }

    byte[] encode(int bytes) {
        return Arrays.copyOf(record.array(), bytes);
    }

    int length() {
        return record.capacity();
    }

    int readLimit() {
        return Math.max(1, hostOrder().getInt(READ_LIMIT_OFFSET));
    }

    /** Empty unless a time ends the run. */
    Optional<Duration> duration() {
        return get(Term.TIMED) != 0 && get(Term.MODE) != ENDLESS_MODE
                ? Optional.of(Duration.ofSeconds(Math.max(0, get(Term.SECONDS))))
                : Optional.empty();
    }

    /** Only in a record of ours. */
    boolean needsGid() {
        return record.getInt(NEEDS_GID_OFFSET) != 0;
    }

    /** Only in a record of ours. Zero if that release sends no heartbeat. */
    Duration heartbeatInterval() {
        return Duration.ofMillis(Math.max(0, record.getInt(HEARTBEAT_MILLIS_OFFSET)));
    }

    /** Only in a record of ours. */
    Duration longestPause() {
        return Duration.ofMillis(Math.clamp(record.getLong(PAUSE_MILLIS_OFFSET), 0, Integer.MAX_VALUE));
    }
}
