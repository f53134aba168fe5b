package rdmabench.loop;

import org.jspecify.annotations.Nullable;
import rdmabench.os.Pages;
import rdmabench.spec.Metric;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;

/**
 * What one thread's loop does in one run.
 *
 * @param credits whether each receiver tells its sender how many messages it has received
 * @param messagesPerSecond the software rate limit of this thread, or 0 for none
 * @param outstandingReads the reads or atomics that one QP can have in flight
 */
public record LoopPlan(
        TestSpec spec,
        Role role,
        RunLength length,
        Mode mode,
        boolean credits,
        double messagesPerSecond,
        int outstandingReads) {
    /** When a bandwidth loop sends. */
    public enum Mode {
        AT_ONCE,
        AFTER_FIRST_ARRIVAL,
        /** Each frame that arrives is sent back. */
        FORWARD
    }

    /** In perftest the client opens a ping-pong of sends, and the server one of writes. */
    static Role opener(Workload workload) {
        return workload.isPingPong() && workload.operation().isWrite() ? Role.RESPONDER : Role.INITIATOR;
    }

    LatencyLoop.Schedule schedule() {
        LatencyLoop.Part part = LatencyLoop.Part.ALONE;
        if (spec.workload().isPingPong()) {
            part = role == opener(spec.workload()) ? LatencyLoop.Part.OPENS : LatencyLoop.Part.ANSWERS;
        }
        long gapNanos = spec.pacing().latencyGap().toNanos();
        if (length instanceof RunLength.Timed timed) {
            return new LatencyLoop.Schedule(
                    part,
                    Long.MAX_VALUE,
                    gapNanos,
                    timed.margin().toNanos(),
                    timed.total().minus(timed.margin()).toNanos());
        }
        return new LatencyLoop.Schedule(part, length.messagesPerQp(), gapNanos, 0, Long.MAX_VALUE);
    }

    @Nullable
    Pacer pacer() {
        return messagesPerSecond == 0
                ? null
                : new Pacer(
                        messagesPerSecond,
                        Pages.roundUp(
                                spec.pacing().rateLimit().orElseThrow().burstMessages(),
                                spec.queues().postList()));
    }

    @Nullable
    Marks marks(long lanes) {
        return countsSends() && spec.recording().peak() ? new Marks(length.messagesPerQp() * lanes) : null;
    }

    @Nullable
    ProgressLog progressLog(long lanes) {
        if (!countsSends() || !spec.recording().steadyState()) {
            return null;
        }
        QueueSpec queues = spec.queues();
        long messages = length.messagesPerQp() * lanes;
        int batch = Math.max(queues.cqModeration(), queues.postList());
        int depth = queues.txDepth() - queues.txDepth() % batch;
        if (!spec.workload().operation().fetches()) {
            return ProgressLog.ofStream(messages, lanes * depth, lanes * batch);
        }
        return ProgressLog.ofBursts(messages, lanes * (batch == 1 ? Math.clamp(outstandingReads, 1, depth) : depth));
    }

    private boolean countsSends() {
        return spec.workload().metric() == Metric.BANDWIDTH
                && spec.workload().sends(role)
                && length instanceof RunLength.Counted;
    }
}
