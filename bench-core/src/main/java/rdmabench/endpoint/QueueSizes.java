package rdmabench.endpoint;

import rdmabench.loop.CreditWriter;
import rdmabench.spec.Metric;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.Role;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;

/** The entries that one QP needs in each of its queues. */
record QueueSizes(int sends, int sendCompletions, int receives) {
    /** Room for credit writes: those of this run, and those that the last run left. */
    private static final int CREDIT_SLOTS = 2 * CreditWriter.MAX_IN_FLIGHT;
    /** For a run's last message, which is always signalled, and for the first request that fails. */
    private static final int SPARE_COMPLETIONS = 2;

    static QueueSizes of(TestSpec spec, Role role, boolean postsCredits) {
        Workload workload = spec.workload();
        QueueSpec queues = spec.queues();
        boolean compact = spec.memory().compact();
        int messages = compact && !workload.sends(role) ? 0 : queues.txDepth();
        int requestsPerMessage = workload.verified() && workload.operation().isWrite() ? 2 : 1;
        int signalled = compact && workload.metric() == Metric.BANDWIDTH
                ? Math.min(messages, messages / queues.cqModeration() + SPARE_COMPLETIONS)
                : messages;
        int credits = postsCredits ? CREDIT_SLOTS : 0;
        return new QueueSizes(
                Math.max(1, messages * requestsPerMessage + credits),
                signalled + credits,
                compact && !workload.receives(role) ? 1 : queues.rxDepth());
    }
}
