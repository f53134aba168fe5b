package rdmabench.spec;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.util.OptionalInt;

/**
 * The queues of one end. {@link QueueRequest} fills in perftest's defaults.
 *
 * @param qps queue pairs that carry traffic, over both ports of a dual-port test
 * @param cqModeration messages for each one that is signalled
 * @param pollBatch the most completions that one poll returns
 * @param inlineBytes the largest inline message; empty for the adapter's usual value
 * @param outstandingReads reads or atomics in flight on a queue pair; empty for the adapter's limit
 * @param eventVector the completion vector to sleep on; empty to spin
 */
public record QueueSpec(
        int qps,
        int txDepth,
        int rxDepth,
        int cqModeration,
        int postList,
        int receivePostList,
        int pollBatch,
        OptionalInt inlineBytes,
        OptionalInt outstandingReads,
        boolean sharedReceiveQueue,
        boolean lockFree,
        OptionalInt eventVector) {
    public static final int MAX_QPS = 16_384;
    private static final int MAX_TX_DEPTH = 15_000;
    private static final int MAX_RX_DEPTH = 16_384;

    public QueueSpec {
        requireRange("--qp", qps, 1, MAX_QPS);
        requireRange("--tx-depth", txDepth, 1, MAX_TX_DEPTH);
        requireRange("--rx-depth", rxDepth, 1, MAX_RX_DEPTH);
        requireRange("--post_list, which must fit --tx-depth,", postList, 1, txDepth);
        requireRange("--recv_post_list, which must fit --rx-depth,", receivePostList, 1, rxDepth);
        requireRange("--cq-mod", cqModeration, 1, txDepth);
        require(postList == 1 || postList % cqModeration == 0, "--post_list must be a multiple of --cq-mod");
        requireRange("--cqe_poll", pollBatch, 1, 65_535);
        requireRange("--inline_size", inlineBytes.orElse(0), 0, 1024);
        requireRange("--outs", outstandingReads.orElse(1), 1, Integer.MAX_VALUE);
        requireRange("--vector", eventVector.orElse(0), 0, 2048);
        require(
                !sharedReceiveQueue || rxDepth / qps >= receivePostList,
                "--rx-depth of a shared receive queue must hold a receive list for each of the --qp");
    }

    /** The receives kept posted for one queue pair, in whole lists. */
    public int receivesPerQp() {
        int share = sharedReceiveQueue ? rxDepth / qps : rxDepth;
        return share - share % receivePostList;
    }
}
