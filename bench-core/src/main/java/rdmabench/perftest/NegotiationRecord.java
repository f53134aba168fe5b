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
final class NegotiationRecord {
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

    NegotiationRecord(byte[] record) {
        this.record = ByteBuffer.wrap(record);
    }

    /** {@code readLimit} is the device's, and {@code credits} says whether sends are paced by the receiver. */
    static NegotiationRecord of(SessionSpec session, TestSpec test, LocalPort port, int readLimit, boolean credits) {
        NegotiationRecord terms = new NegotiationRecord(new byte[BYTES]);
        terms.describe(test.workload());
        Workload workload = test.workload();
        terms.set(NegotiatedField.UNIT, session.unit() == RateUnit.MEBIBYTES);
        terms.set(NegotiatedField.QPS, (long) test.queues().qps() * workload.queuePairsPerStream());
        terms.set(NegotiatedField.CM, session.control().method() != ControlSpec.Method.TCP);
        terms.set(NegotiatedField.ROLE, session.reversed());
        terms.set(NegotiatedField.CM_QPS, session.control().method() == ControlSpec.Method.CM);
        terms.set(NegotiatedField.MULTICAST, test.path().multicastGroup().isPresent());
        terms.set(NegotiatedField.DUAL_PORT, session.port().dualPort());
        terms.set(NegotiatedField.PER_PORT, session.reportsPerPort());
        terms.set(
                NegotiatedField.NO_ENHANCED_REORDER,
                session.control().comparedOnly().noEnhancedReorder());
        if (workload.length() instanceof RunLength.Endless) {
            terms.set(
                    NegotiatedField.ITERATIONS, session.control().comparedOnly().endlessIterations());
        }
        terms.set(
                NegotiatedField.VERIFIED_DEPTH,
                workload.verified() ? test.queues().txDepth() : 0);
        terms.set(NegotiatedField.CREDIT_DEPTH, credits ? test.queues().rxDepth() : 0);
        terms.set(NegotiatedField.LINK_LAYER, port.linkLayer() == LinkLayer.ETHERNET);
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
                NegotiatedField.CONNECTION,
                switch (workload.transport()) {
                    case RC -> 0;
                    case UC -> 1;
                    case UD -> 2;
                    case RAW_PACKET -> 3;
                    case XRC -> 4;
                });
        set(
                NegotiatedField.VERB,
                switch (workload.operation()) {
                    case SEND -> 0;
                    case SEND_WITH_IMMEDIATE -> 1;
                    case WRITE -> 2;
                    case WRITE_WITH_IMMEDIATE -> 3;
                    case READ -> 4;
                    case FETCH_AND_ADD, COMPARE_AND_SWAP -> 5;
                });
        set(NegotiatedField.TEST, workload.metric() == Metric.BANDWIDTH);
        set(NegotiatedField.ATOMIC_TYPE, workload.operation() == Operation.FETCH_AND_ADD);
        set(NegotiatedField.SIZE, workload.sizeBytes());
        set(NegotiatedField.VALIDATION, workload.verified());
        set(NegotiatedField.BIDIRECTIONAL, workload.bidirectional());
        set(NegotiatedField.MODE, workload.sweep());
        set(NegotiatedField.SECONDS, DEFAULT_SECONDS);
        if (workload.length() instanceof RunLength.Counted counted) {
            set(NegotiatedField.ITERATIONS, counted.messagesPerQp());
        } else if (workload.length() instanceof RunLength.Timed timed) {
            set(NegotiatedField.TIMED, true);
            set(NegotiatedField.SECONDS, timed.total().toSeconds());
        } else if (workload.length() instanceof RunLength.Endless endless) {
            set(NegotiatedField.MODE, ENDLESS_MODE);
            set(NegotiatedField.TIMED, true);
            set(NegotiatedField.SECONDS, endless.interval().toSeconds());
        }
    }

    long get(NegotiatedField field) {
        return field.isLong() ? record.getLong(field.offset) : record.getInt(field.offset);
    }

    void set(NegotiatedField field, long value) {
        if (field.isLong()) {
            record.putLong(field.offset, value);
        } else {
            record.putInt(field.offset, (int) value);
        }
    }

    private void set(NegotiatedField field, boolean value) {
        set(field, value ? 1 : 0);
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
        return get(NegotiatedField.TIMED) != 0 && get(NegotiatedField.MODE) != ENDLESS_MODE
                ? Optional.of(Duration.ofSeconds(Math.max(0, get(NegotiatedField.SECONDS))))
                : Optional.empty();
    }

    /** Valid only if the peer is rdmabench. */
    boolean needsGid() {
        return record.getInt(NEEDS_GID_OFFSET) != 0;
    }

    /** Valid only if the peer is rdmabench. Zero if that release sends no heartbeat. */
    Duration heartbeatInterval() {
        return Duration.ofMillis(Math.max(0, record.getInt(HEARTBEAT_MILLIS_OFFSET)));
    }

    /** Valid only if the peer is rdmabench. */
    Duration longestPause() {
        return Duration.ofMillis(Math.clamp(record.getLong(PAUSE_MILLIS_OFFSET), 0, Integer.MAX_VALUE));
    }
}
