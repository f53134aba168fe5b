package rdmabench.jmh;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import rdmabench.endpoint.Adapter;
import rdmabench.endpoint.LocalPort;
import rdmabench.memory.RegisteredBuffer;
import rdmabench.os.CloseStack;
import rdmabench.os.RunException;
import rdmabench.spec.Operation;
import rdmabench.spec.PathSpec;
import rdmabench.spec.PortSpec;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.Access;
import rdmabench.verbs.CompletionQueue;
import rdmabench.verbs.Completions;
import rdmabench.verbs.ProtectionDomain;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.QueuePairConfig;
import rdmabench.verbs.ReceiveList;
import rdmabench.verbs.Route;
import rdmabench.verbs.SendList;
import rdmabench.verbs.SendRequest;
import rdmabench.verbs.Span;
import rdmabench.verbs.Target;

/** One end of a reliable connection: a queue pair, its completion queues and a registered buffer. */
final class End {
    static final int DEPTH = 128;
    static final int AREA_BYTES = 1 << 20;
    static final Set<Access> ALL_RIGHTS =
            EnumSet.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC);

    private static final int POLL_BATCH = 16;
    private static final int HOP_LIMIT = 255;
    private static final int POLLS_BETWEEN_LOOKS_AT_THE_CLOCK = 1 << 16;

    final Adapter adapter;
    final ProtectionDomain domain;
    final CompletionQueue sendQueue;
    final QueuePair queuePair;
    final Completions sent;
    final Completions arrived;
    final ReceiveList receive;

    private final Arena arena;
    private final RegisteredBuffer buffer;

    /** {@code name} is {@code DEVICE}, {@code DEVICE:PORT} or empty. Everything is released when {@code owned} closes. */
    End(String name, CloseStack owned) {
        String[] parts = name.split(":", -1);
        adapter = owned.push(Adapter.open(new PortSpec(
                Optional.of(parts[0]).filter(device -> !device.isEmpty()),
                parts.length > 1 ? Integer.parseInt(parts[1]) : 1,
                OptionalInt.empty(),
                false,
                Optional.empty(),
                false)));
        arena = owned.confinedArena();
        domain = owned.push(adapter.device().allocateProtectionDomain());
        buffer = owned.push(RegisteredBuffer.allocate(domain, 2L * AREA_BYTES, ALL_RIGHTS));
        sendQueue = owned.push(adapter.device().createCompletionQueue(DEPTH));
        CompletionQueue receiveQueue = owned.push(adapter.device().createCompletionQueue(DEPTH));
        queuePair = owned.push(domain.createQueuePair(QueuePairConfig.reliable(sendQueue, receiveQueue, DEPTH)));
        sent = Completions.of(arena, sendQueue, POLL_BATCH);
        arrived = Completions.of(arena, receiveQueue, POLL_BATCH);
        receive = ReceiveList.of(arena, queuePair, List.of(buffer.span(AREA_BYTES, AREA_BYTES)), 0);
    }

    void connectTo(End peer) {
        LocalPort own = adapter.firstPort();
        LocalPort remote = peer.adapter.firstPort();
        Route.Global header = new Route.Global(remote.gid().gid(), own.gid().index(), 0, 0, HOP_LIMIT);
        Route route = new Route(
                own.number(), remote.attributes().lid(), 0, 0, own.needsGid() ? Optional.of(header) : Optional.empty());
        int reads = Math.min(
                adapter.attributes().maxReadsAsInitiator(),
                peer.adapter.attributes().maxReadsAsTarget());
        queuePair.initialize(own.number(), 0, ALL_RIGHTS);
        queuePair.readyToReceive(
                route,
                Math.min(adapter.activeMtuBytes(), peer.adapter.activeMtuBytes()),
                peer.queuePair.number(),
                0,
                adapter.attributes().maxReadsAsTarget());
        queuePair.readyToSend(0, PathSpec.DEFAULT.ackTimeout(), PathSpec.DEFAULT.retryCount(), reads);
    }

    /** Lays out {@code length} requests to the peer, of which the last is signalled. */
    SendList prepare(Operation operation, int bytes, int length, End peer) {
        Span local = buffer.span(0, operation.isAtomic() ? Workload.ATOMIC_BYTES : bytes);
        Target target = new Target.Memory(
                peer.buffer.memory().address() + AREA_BYTES,
                peer.buffer.region().remoteKey(),
                0);
        List<SendRequest> requests = new ArrayList<>(
                Collections.nCopies(length - 1, new SendRequest(operation, local, target, false, false, 0, 0)));
        requests.add(SendRequest.of(operation, local, target));
        return SendList.of(arena, queuePair, requests);
    }

    void postReceives(int count) {
        for (int i = 0; i < count; i++) {
            receive.post();
        }
    }

    /** Spins until {@code count} requests have succeeded. It reads the clock only once the wait is long. */
    static void await(Completions completions, int count) {
        long giveUpNanos = 0;
        int left = count;
        for (int polls = 1; left > 0; polls++) {
            for (int entry = completions.poll() - 1; entry >= 0; entry--) {
                completions.successfulId(entry);
                left--;
            }
            if (polls == POLLS_BETWEEN_LOOKS_AT_THE_CLOCK) {
                giveUpNanos = System.nanoTime() + TestSpec.DEFAULT_TIMEOUT.toNanos();
            } else if (polls % POLLS_BETWEEN_LOOKS_AT_THE_CLOCK == 0 && System.nanoTime() - giveUpNanos > 0) {
                throw new RunException(left + " requests did not complete: the two ports cannot reach each other");
            }
        }
    }
}
