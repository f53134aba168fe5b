package rdmabench.endpoint;

import static java.util.Objects.requireNonNull;

import java.util.List;
import rdmabench.os.CloseStack;
import rdmabench.spec.Workload;
import rdmabench.verbs.CompletionQueue;
import rdmabench.verbs.ProtectionDomain;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.QueuePairConfig;
import rdmabench.verbs.SharedReceiveQueue;
import rdmabench.verbs.XrcDomain;

/** XRC. A QP either sends or receives, and all receives come from a shared queue in an XRC domain. */
final class XrcFamily implements TransportFamily {
    @Override
    public QueueGroup.Shared createShared(
            EndpointContext context, ProtectionDomain domain, CompletionQueue receiveCompletions, CloseStack owned) {
        XrcDomain xrc = owned.push(context.adapter().device().openXrcDomain());
        int depth = QueueSizes.of(context.spec(), context.role(), context.postsCredits())
                .receives();
        return new QueueGroup.Shared(
                owned.push(SharedReceiveQueue.createXrc(domain, depth, xrc, receiveCompletions)), xrc);
    }

    @Override
    public List<QueuePairConfig> queuePairs(Workload workload, QueueGroup group, boolean posts) {
        QueuePairConfig source = group.config(null);
        QueuePairConfig target = group.config(group.shared.xrcDomain());
        return workload.queuePairsPerStream() == 2 ? List.of(source, target) : List.of(posts ? source : target);
    }

    @Override
    public QpAddress publish(Endpoint endpoint, Lane lane, QueuePair queuePair, QpAddress own) {
        int queue = requireNonNull(lane.group().shared.receives()).xrcNumber();
        return new QpAddress(
                own.lid(),
                own.reads(),
                own.qpNumber(),
                own.psn(),
                own.remoteKey(),
                own.memoryAddress(),
                own.gid(),
                queue);
    }
}
