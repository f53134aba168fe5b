package rdmabench.endpoint;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import rdmabench.control.CmDialer;
import rdmabench.control.PeerLostException;
import rdmabench.memory.RegisteredBuffer;
import rdmabench.os.CloseStack;
import rdmabench.os.Deadline;
import rdmabench.os.RunException;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Transport;
import rdmabench.verbs.Access;
import rdmabench.verbs.AddressHandle;
import rdmabench.verbs.CmId;
import rdmabench.verbs.Completions;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.ReceiveList;
import rdmabench.verbs.SendList;
import rdmabench.verbs.SendRequest;
import rdmabench.verbs.Span;
import rdmabench.verbs.Target;

/** Connects an endpoint through RDMA CM, one connection at a time, because only their order tells the queue pairs apart. */
public final class CmLink implements DataLink {
    private static final int HELLO_BYTES = 4;
    private static final Duration DISCONNECT_TIME = Duration.ofSeconds(1);
    private static final Duration PEER_CHECK_INTERVAL = Duration.ofMillis(100);
    private static final Duration POLL_PAUSE = Duration.ofMillis(1);

    /** One lane's connection. Only a datagram QP that sends has a target. */
    private record Established(
            Lane lane,
            CmId id,
            QueuePair queuePair,
            @Nullable Target datagramTarget) {}

    private final Endpoint endpoint;
    private final TestSpec spec;
    private final String secret;
    private final boolean datagrams;
    private final List<Established> connections = new ArrayList<>();
    private Runnable requirePeer = () -> {};

    /** The endpoint's adapter must come from {@link Adapter#of}. */
    public CmLink(Endpoint endpoint) {
        this(endpoint, "");
    }

    /** Each connection presents the secret, and one that does not is rejected. An empty secret admits any. */
    public CmLink(Endpoint endpoint, String secret) {
        this.endpoint = endpoint;
        this.secret = secret;
        this.spec = endpoint.context.spec();
        this.datagrams = spec.workload().transport() == Transport.UD;
    }

    /** {@code check} runs during each wait, and ends it by throwing once the peer has gone. */
    public void watchPeerWith(Runnable check) {
        requirePeer = check;
    }

    /** A listener for {@link #accept}, which the caller closes. */
    public CmId listen(InetSocketAddress address) {
        return CmId.listenOn(address, datagrams, endpoint.lanes.size());
    }

    public void accept(CmId listener) {
        for (Lane lane : endpoint.lanes) {
            Deadline deadline = Deadline.after(spec.timeout());
            CmId.Request request = nextRequest(listener, deadline);
            CmId id = endpoint.own(request.id());
            QueuePair queuePair = endpoint.own(createQueuePair(lane, id));
            Target back = null;
            CmId.Offer own = offer();
            CmId.Offer agreed = new CmId.Offer(
                    Math.min(own.readsAsTarget(), request.offer().readsAsTarget()),
                    Math.min(own.readsAsInitiator(), request.offer().readsAsInitiator()),
                    own.retryCount());
            if (needsHello()) {
                back = acceptHello(lane, queuePair, () -> id.accept(agreed, deadline), deadline);
            } else if (datagrams) {
                id.accept(agreed, deadline);
            } else {
                id.setAckTimeout(spec.path().ackTimeout());
                id.accept(agreed, deadline);
                queuePair.shortenRnrTimer();
            }
            connections.add(new Established(lane, id, queuePair, back));
        }
    }

    private CmId.Request nextRequest(CmId listener, Deadline deadline) {
        while (!deadline.hasPassed()) {
            CmId.Request request =
                    listener.nextRequest(Deadline.after(PEER_CHECK_INTERVAL)).orElse(null);
            if (request == null) {
                requirePeer.run();
                continue;
            }
            if (secret.isEmpty()
                    || MessageDigest.isEqual(
                            secret.getBytes(StandardCharsets.ISO_8859_1),
                            request.offer().privateData().getBytes(StandardCharsets.ISO_8859_1))) {
                return request;
            }
            // The kernel rejects a request whose id is destroyed unanswered.
            request.id().close();
        }
        throw new PeerLostException("the peer made no RDMA CM connection within " + deadline
                + (secret.isEmpty() ? "; give both ends -R and the same --qp" : ""));
    }

    public void dial(CmDialer dialer) {
        for (Lane lane : endpoint.lanes) {
            Deadline deadline = Deadline.after(spec.timeout());
            Established connection = dialer.retrying(deadline, () -> attempt(lane, dialer, deadline));
            connections.add(connection);
            if (!datagrams) {
                connection.queuePair().shortenRnrTimer();
            } else if (needsHello()) {
                sendHello(lane, connection.queuePair(), requireNonNull(connection.datagramTarget()), deadline);
            }
        }
    }

    private Established attempt(Lane lane, CmDialer dialer, Deadline deadline) {
        requirePeer.run();
        try (CloseStack attempt = new CloseStack()) {
            CmId id = attempt.push(dialer.resolve(datagrams, deadline));
            QueuePair queuePair = attempt.push(createQueuePair(lane, id));
            CmId.DatagramPeer peer = id.connect(offer(), deadline).orElse(null);
            endpoint.own(attempt.transfer());
            Target target = peer == null
                    ? null
                    : new Target.Datagram(
                            endpoint.own(lane.group().domain.createAddressHandle(peer.route())),
                            peer.qpNumber(),
                            peer.qkey());
            return new Established(lane, id, queuePair, target);
        }
    }

    private QueuePair createQueuePair(Lane lane, CmId id) {
        if (id.device().address() != endpoint.context.adapter().device().address()) {
            throw new RunException(
                    "RDMA CM routed a connection through " + id.device().name() + " instead of "
                            + endpoint.context.adapter().device().name());
        }
        return endpoint.createQueuePair(
                lane.group().config(null), config -> id.createQueuePair(lane.group().domain, config));
    }

    private CmId.Offer offer() {
        int reads = spec.workload().operation().fetches() ? endpoint.outstandingReads() : 0;
        return new CmId.Offer(
                reads,
                Math.min(reads, endpoint.context.adapter().attributes().maxReadsAsInitiator()),
                spec.path().retryCount(),
                secret);
    }

    /** RDMA CM does not give a UD server its client's address. A server that must answer takes it from a first message. */
    private boolean needsHello() {
        return datagrams && (spec.workload().bothSend() || spec.workload().metric() == Metric.LATENCY);
    }

    private void sendHello(Lane lane, QueuePair queuePair, Target target, Deadline deadline) {
        try (Arena arena = Arena.ofConfined()) {
            Span source =
                    new Span(lane.areas().local(), HELLO_BYTES, lane.areas().localKey());
            SendList.of(
                            arena,
                            queuePair,
                            List.of(new SendRequest(
                                    Operation.SEND_WITH_IMMEDIATE, source, target, false, true, 0, queuePair.number())))
                    .post();
            await(Completions.of(arena, lane.group().sendCompletions, 1), deadline);
        }
    }

    /** Returns the sender's address. */
    private Target acceptHello(Lane lane, QueuePair queuePair, Runnable accept, Deadline deadline) {
        // The CPU reads the sender's address from the message's header, so it must land in host memory.
        int bytes = DatagramFamily.GRH_BYTES + HELLO_BYTES;
        RegisteredBuffer landing = endpoint.own(
                RegisteredBuffer.allocate(endpoint.context.domain(), bytes, EnumSet.of(Access.LOCAL_WRITE)));
        try (Arena arena = Arena.ofConfined()) {
            ReceiveList.of(arena, lane.receiveQueue(queuePair), List.of(landing.span(0, bytes)), 0)
                    .post();
            accept.run();
            Completions hello = Completions.of(arena, lane.group().receiveCompletions, 1);
            await(hello, deadline);
            AddressHandle back = endpoint.own(lane.group()
                    .domain
                    .createReplyHandle(
                            hello, landing.memory().address(), lane.port().number()));
            return new Target.Datagram(back, hello.sourceQp(0), CmId.QKEY);
        }
    }

    private void await(Completions completions, Deadline deadline) {
        while (completions.poll() == 0) {
            requirePeer.run();
            if (deadline.hasPassed()) {
                throw new PeerLostException("the first datagram did not get through within " + deadline);
            }
            Deadline.after(POLL_PAUSE).await();
        }
        completions.successfulId(0);
    }

    /** The peer uses only the memory address and key of each. */
    @Override
    public List<QpAddress> addresses() {
        return connections.stream()
                .map(made -> endpoint.addressOf(made.lane(), made.queuePair()))
                .toList();
    }

    /** Follows {@link #accept} or {@link #dial}. */
    @Override
    public ConnectedEndpoint connect(List<QpAddress> remote) {
        List<ConnectedLane> lanes = new ArrayList<>();
        for (Established made : connections) {
            Target target = made.datagramTarget();
            lanes.add(
                    target == null
                            ? ConnectedLane.toMemory(made.lane(), made.queuePair(), remote.get(lanes.size()))
                            : ConnectedLane.toQueue(made.lane(), made.queuePair(), target));
        }
        return endpoint.complete(lanes, false, null);
    }

    /** The MTU that RDMA CM chose, which no option can change. Datagrams have none, and on iWARP TCP chooses it. */
    @Override
    public OptionalInt pathMtuBytes() {
        return datagrams || endpoint.context.adapter().device().isIwarp()
                ? OptionalInt.empty()
                : OptionalInt.of(connections.getFirst().queuePair().settings().mtuBytes());
    }

    /** Ends the connections. Some perftest releases leave that to the other end, and wait for it. */
    @Override
    public void disconnect() {
        List<CmId> connected = datagrams
                ? List.of()
                : connections.stream().map(Established::id).toList();
        for (CmId id : connected) {
            id.disconnect();
        }
        Deadline deadline = Deadline.after(DISCONNECT_TIME);
        for (CmId id : connected) {
            id.awaitDisconnect(deadline);
        }
    }
}
