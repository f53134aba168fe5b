package rdmabench.endpoint;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rdmabench.loop.CreditWriter;
import rdmabench.os.CloseStack;
import rdmabench.spec.Metric;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Transport;
import rdmabench.spec.Workload;
import rdmabench.verbs.CompletionChannel;
import rdmabench.verbs.CompletionQueue;
import rdmabench.verbs.Device;
import rdmabench.verbs.ProtectionDomain;
import rdmabench.verbs.QueuePairConfig;
import rdmabench.verbs.SharedReceiveQueue;
import rdmabench.verbs.XrcDomain;

/** The queues that one thread drives. No two groups share anything that a loop touches. */
final class QueueGroup {
    /** Room in a send queue for credit writes: those of this run, and those that the last run left. */
    private static final int CREDIT_SLOTS = 2 * CreditWriter.MAX_IN_FLIGHT;

    final List<Lane> lanes = new ArrayList<>();
    final ProtectionDomain domain;
    final CompletionQueue sendCompletions;
    final CompletionQueue receiveCompletions;
    final @Nullable CompletionChannel events;
    final @Nullable SharedReceiveQueue shared;

    private final TestSpec spec;
    private final int sendDepth;
    private final int receiveDepth;
    private final @Nullable XrcDomain xrc;

    QueueGroup(Endpoint.Basis basis, int laneCount, CloseStack owned) {
        spec = basis.spec();
        Workload workload = spec.workload();
        QueueSpec queues = spec.queues();
        Device device = basis.adapter().device();
        boolean twoRequestsAMessage =
                workload.verified() && workload.operation().isWrite();
        boolean compact = spec.memory().compact();
        int messages = compact && !workload.sends(basis.role()) ? 0 : queues.txDepth();
        int creditSlots = basis.postsCredits() ? CREDIT_SLOTS : 0;
        sendDepth = Math.max(1, messages * (twoRequestsAMessage ? 2 : 1) + creditSlots);
        receiveDepth = compact && !workload.receives(basis.role()) ? 1 : queues.rxDepth();
        // The two more are for a run's last message, which is always signalled, and for the first failed request.
        int signalled = compact && workload.metric() == Metric.BANDWIDTH
                ? Math.min(messages, messages / queues.cqModeration() + 2)
                : messages;
        ProtectionDomain lockFree =
                queues.lockFree() ? owned.push(basis.domain().allocateLockFreeDomain()) : null;
        domain = lockFree == null ? basis.domain() : lockFree;
        events = queues.eventVector().isPresent()
                ? owned.push(device.createCompletionChannel(queues.eventVector().getAsInt()))
                : null;

        int sendEntries = entries(
                basis,
                "--tx-depth",
                Math.max(1, (long) (signalled + creditSlots) * laneCount),
                workload.sends(basis.role()));
        sendCompletions = owned.push(CompletionQueue.create(device, sendEntries, events, lockFree));
        int receiveEntries = entries(
                basis,
                "--rx-depth",
                queues.sharedReceiveQueue() ? receiveDepth : (long) receiveDepth * laneCount,
                workload.receives(basis.role()));
        receiveCompletions = workload.usesReceives()
                ? owned.push(CompletionQueue.create(device, receiveEntries, events, lockFree))
                : sendCompletions;

        if (workload.transport() == Transport.XRC) {
            xrc = owned.push(device.openXrcDomain());
            shared = owned.push(SharedReceiveQueue.createXrc(domain, receiveDepth, xrc, receiveCompletions));
        } else {
            xrc = null;
            shared = queues.sharedReceiveQueue() && workload.receives(basis.role())
                    ? owned.push(domain.createSharedReceiveQueue(queues.rxDepth()))
                    : null;
        }
    }

    /** A queue that this end never fills may be smaller than its queue pairs could need. */
    private static int entries(Endpoint.Basis basis, String option, long wanted, boolean used) {
        int limit = basis.adapter().attributes().maxCompletions();
        if (used) {
            basis.adapter().requireAtMost(option + " times --qp", "the CQ size", wanted, limit);
        }
        return (int) Math.min(wanted, limit);
    }

    QueuePairConfig config(boolean xrcTarget) {
        return new QueuePairConfig(
                spec.workload().transport(),
                sendCompletions,
                receiveCompletions,
                sendDepth,
                receiveDepth,
                0,
                shared,
                xrcTarget ? xrc : null);
    }
}
