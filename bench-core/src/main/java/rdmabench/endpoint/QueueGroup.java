package rdmabench.endpoint;

import org.jspecify.annotations.Nullable;
import rdmabench.os.CloseStack;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.TestSpec;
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

    /** What the QPs of a group share, apart from CQs. */
    record Shared(
            @Nullable SharedReceiveQueue receives, @Nullable XrcDomain xrcDomain) {}

    final int firstLane;
    final int laneCount;
    final ProtectionDomain domain;
    final CompletionQueue sendCompletions;
    final CompletionQueue receiveCompletions;
    final @Nullable CompletionChannel events;
    final Shared shared;

    private final TestSpec spec;
    private final QueueSizes sizes;

    QueueGroup(EndpointContext context, int firstLane, int laneCount, CloseStack owned) {
        this.firstLane = firstLane;
        this.laneCount = laneCount;
        spec = context.spec();
        Workload workload = spec.workload();
        QueueSpec queues = spec.queues();
        Device device = context.adapter().device();
        sizes = QueueSizes.of(spec, context.role(), context.postsCredits());
        int receiveDepth = sizes.receives();
        ProtectionDomain lockFree =
                queues.lockFree() ? owned.push(context.domain().allocateLockFreeDomain()) : null;
        domain = lockFree == null ? context.domain() : lockFree;
        events = queues.eventVector().isPresent()
                ? owned.push(device.createCompletionChannel(queues.eventVector().getAsInt()))
                : null;

        int sendEntries = entries(
                context,
                "--tx-depth",
                Math.max(1, (long) sizes.sendCompletions() * laneCount),
                workload.sends(context.role()));
        sendCompletions = owned.push(CompletionQueue.create(device, sendEntries, events, lockFree));
        int receiveEntries = entries(
                context,
                "--rx-depth",
                queues.sharedReceiveQueue() ? receiveDepth : (long) receiveDepth * laneCount,
                workload.receives(context.role()));
        receiveCompletions = workload.usesReceives()
                ? owned.push(CompletionQueue.create(device, receiveEntries, events, lockFree))
                : sendCompletions;

        shared = context.family().createShared(context, domain, receiveCompletions, owned);
    }

    /** A queue that this end never fills may be smaller than its queue pairs could need. */
    private static int entries(EndpointContext context, String option, long wanted, boolean used) {
        int limit = context.adapter().attributes().maxCompletions();
        if (used) {
            context.adapter().requireAtMost(option + " times --qp", "the CQ size", wanted, limit);
        }
        return (int) Math.min(wanted, limit);
    }

    QueuePairConfig config(@Nullable XrcDomain xrcTarget) {
        return new QueuePairConfig(
                spec.workload().transport(),
                sendCompletions,
                receiveCompletions,
                sizes.sends(),
                sizes.receives(),
                0,
                shared.receives(),
                xrcTarget);
    }
}
