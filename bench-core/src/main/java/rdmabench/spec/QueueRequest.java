package rdmabench.spec;

import static rdmabench.spec.InvalidSpecException.requireRange;

import java.util.OptionalInt;

/** The queue settings that a user asked for. {@link #resolve} adds perftest's defaults and adjustments. */
public final class QueueRequest {
    private static final int LARGEST_MODERATED_BYTES = 8192;

    private static final int DEFAULT_TX_DEPTH = 128;
    private static final int DEFAULT_RX_DEPTH = 512;
    private static final int DEFAULT_CQ_MODERATION = 100;
    private static final int DEFAULT_POLL_BATCH = 64;
    private static final int MAX_UNRELIABLE_RX_DEPTH = 16_000;
    private static final long MAX_VERIFIED_BYTES_IN_FLIGHT = 16 << 20;

    public int qps = 1;
    public int postList = 1;
    public int receivePostList = 1;
    public int pollBatch = DEFAULT_POLL_BATCH;
    public OptionalInt txDepth = OptionalInt.empty();
    public OptionalInt rxDepth = OptionalInt.empty();
    public OptionalInt cqModeration = OptionalInt.empty();
    public OptionalInt inlineBytes = OptionalInt.empty();
    public OptionalInt outstandingReads = OptionalInt.empty();
    public OptionalInt eventVector = OptionalInt.empty();
    public boolean sharedReceiveQueue;
    public boolean lockFree;

    public QueueSpec resolve(Workload workload) {
        int sendDepth = sendDepth(workload);
        boolean shared = sharedReceiveQueue || (workload.transport() == Transport.XRC && workload.usesReceives());
        return new QueueSpec(
                qps,
                sendDepth,
                workload.verified() ? sendDepth : receiveDepth(workload, shared),
                moderation(workload, sendDepth),
                postList,
                receivePostList,
                workload.metric() == Metric.LATENCY ? 1 : pollBatch,
                inlineBytes,
                outstandingReads,
                shared,
                lockFree,
                eventVector);
    }

    private int sendDepth(Workload workload) {
        long depth = txDepth.orElse(workload.metric() == Metric.LATENCY ? 1 : DEFAULT_TX_DEPTH);
        if (workload.verified()) {
            // Every message in flight needs a buffer of its own.
            depth = Math.min(
                    depth, Math.max(2, MAX_VERIFIED_BYTES_IN_FLIGHT / workload.sizeBytes() / Math.max(1, qps)));
        }
        return (int) Math.min(depth, workload.length().messagesPerQp());
    }

    private int receiveDepth(Workload workload, boolean shared) {
        if (!workload.usesReceives()) {
            return 1;
        }
        long messages = workload.length().messagesPerQp();
        long depth = Math.min(rxDepth.orElse(DEFAULT_RX_DEPTH), messages);
        if (workload.length() instanceof RunLength.Counted
                && (workload.transport() == Transport.UC || workload.transport() == Transport.UD)
                && depth == DEFAULT_RX_DEPTH) {
            // UC and UD have no flow control, so post the receives for the whole run before it starts.
            depth = Math.min(messages, MAX_UNRELIABLE_RX_DEPTH);
        }
        if (shared && rxDepth.isEmpty()) {
            depth = Math.max(depth, (long) qps * receivePostList);
        }
        return (int) (workload.sweep() ? depth : depth + depth % 2);
    }

    private int moderation(Workload workload, int sendDepth) {
        if (cqModeration.isPresent()) {
            requireRange("--cq-mod", cqModeration.getAsInt(), 1, 1024);
            return Math.min(cqModeration.getAsInt(), sendDepth);
        }
        if (postList > 1) {
            return postList;
        }
        return signalsEveryMessage(workload, eventVector.isPresent()) ? 1 : Math.min(DEFAULT_CQ_MODERATION, sendDepth);
    }

    /** perftest's default for large messages. */
    public static boolean signalsEveryMessage(Workload workload, boolean events) {
        return workload.sizeBytes() > LARGEST_MODERATED_BYTES
                && workload.transport() != Transport.UD
                && !workload.sweep()
                && !events;
    }
}
