package rdmabench.endpoint;

import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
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

    private final Endpoint endpoint;
    private final TestSpec spec;
    private final String secret;
    private final boolean datagrams;
    private final List<CmId> ids = new ArrayList<>();
    private Runnable requirePeer = () -> {};

    /** The endpoint's adapter must come from {@link Adapter#of}. */
    public CmLink(Endpoint endpoint) {
        this(endpoint, "");
    }

    /** Each connection presents the secret, and one that does not is rejected. An empty secret admits any. */
    public CmLink(Endpoint endpoint, String secret) {
        this.endpoint = endpoint;
        this.secret = secret;
        this.spec = endpoint.basis.spec();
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
            CmId id = endpoint.owned.push(request.id());
            QueuePair queuePair = endpoint.owned.push(createQueuePair(lane, id));
            adopt(lane, id, queuePair);
            CmId.Offer own = offer();
            CmId.Offer agreed = new CmId.Offer(
                    Math.min(own.readsAsTarget(), request.offer().readsAsTarget()),
                    Math.min(own.readsAsInitiator(), request.offer().readsAsInitiator()),
                    own.retryCount());
            if (needsHello()) {
                acceptHello(lane, () -> id.accept(agreed, deadline), deadline);
            } else if (datagrams) {
                id.accept(agreed, deadline);
            } else {
                id.setAckTimeout(spec.path().ackTimeout());
                id.accept(agreed, deadline);
                queuePair.shortenRnrTimer();
            }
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
            Optional<CmId.DatagramPeer> peer = dialer.retrying(deadline, () -> attempt(lane, dialer, deadline));
            if (peer.isPresent()) {
                lane.datagramTarget = new Target.Datagram(
                        endpoint.owned.push(
                                lane.group.domain.createAddressHandle(peer.get().route())),
                        peer.get().qpNumber(),
                        peer.get().qkey());
            } else {
                lane.queuePair().shortenRnrTimer();
            }
            if (needsHello()) {
                sendHello(lane, deadline);
            }
        }
    }

    private Optional<CmId.DatagramPeer> attempt(Lane lane, CmDialer dialer, Deadline deadline) {
        requirePeer.run();
        try (CloseStack attempt = new CloseStack()) {
            CmId id = attempt.push(dialer.resolve(datagrams, deadline));
            QueuePair queuePair = attempt.push(createQueuePair(lane, id));
            Optional<CmId.DatagramPeer> peer = id.connect(offer(), deadline);
            endpoint.owned.push(attempt.transfer());
            adopt(lane, id, queuePair);
            return peer;
        }
    }

    private QueuePair createQueuePair(Lane lane, CmId id) {
        if (id.device().address() != endpoint.basis.adapter().device().address()) {
            throw new RunException(
                    "RDMA CM routed a connection through " + id.device().name() + " instead of "
                            + endpoint.basis.adapter().device().name());
        }
        return endpoint.createQueuePair(
                lane.group.config(false), config -> id.createQueuePair(lane.group.domain, config));
    }

    private void adopt(Lane lane, CmId id, QueuePair queuePair) {
        ids.add(id);
        lane.queuePairs.add(queuePair);
    }

    private CmId.Offer offer() {
        int reads = spec.workload().operation().fetches() ? endpoint.outstandingReads() : 0;
        return new CmId.Offer(
                reads,
                Math.min(reads, endpoint.basis.adapter().attributes().maxReadsAsInitiator()),
                spec.path().retryCount(),
                secret);
    }

    /** RDMA CM tells a datagram server nothing of its client, so one that must answer learns the way from a first message. */
    private boolean needsHello() {
        return datagrams && (spec.workload().bothSend() || spec.workload().metric() == Metric.LATENCY);
    }

    private void sendHello(Lane lane, Deadline deadline) {
        try (Arena arena = Arena.ofConfined()) {
            Span source = new Span(lane.areas.local(), HELLO_BYTES, lane.areas.localKey());
            SendList.of(
                            arena,
                            lane.queuePair(),
                            List.of(new SendRequest(
                                    Operation.SEND_WITH_IMMEDIATE,
                                    source,
                                    lane.target(0),
                                    false,
                                    true,
                                    0,
                                    lane.queuePair().number())))
                    .post();
            await(Completions.of(arena, lane.group.sendCompletions, 1), deadline);
        }
    }

    private void acceptHello(Lane lane, Runnable accept, Deadline deadline) {
        // The processor reads the way back from the message's header, so it must land in host memory.
        int bytes = Geometry.GRH_BYTES + HELLO_BYTES;
        RegisteredBuffer landing = endpoint.owned.push(
                RegisteredBuffer.allocate(endpoint.basis.domain(), bytes, EnumSet.of(Access.LOCAL_WRITE)));
        try (Arena arena = Arena.ofConfined()) {
            ReceiveList.of(arena, lane.receiveQueue(), List.of(landing.span(0, bytes)), 0)
                    .post();
            accept.run();
            Completions hello = Completions.of(arena, lane.group.receiveCompletions, 1);
            await(hello, deadline);
            AddressHandle back = endpoint.owned.push(
                    lane.group.domain.createReplyHandle(hello, landing.memory().address(), lane.port.number()));
            lane.datagramTarget = new Target.Datagram(back, hello.sourceQp(0), CmId.QKEY);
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

    /** Only their memory matters to the peer. */
    @Override
    public List<QpAddress> addresses() {
        return endpoint.lanes.stream()
                .map(lane -> endpoint.addressOf(lane, lane.queuePair()))
                .toList();
    }

    /** Follows {@link #accept} or {@link #dial}. */
    @Override
    public void connect(List<QpAddress> remote) {
        for (Lane lane : endpoint.lanes) {
            lane.peer = remote.get(lane.index);
        }
    }

    /** The MTU that RDMA CM chose, which no option can change. Datagrams have none, and on iWARP it is the affair of TCP. */
    @Override
    public OptionalInt pathMtuBytes() {
        return datagrams || endpoint.basis.adapter().device().isIwarp()
                ? OptionalInt.empty()
                : OptionalInt.of(
                        endpoint.lanes.getFirst().queuePair().settings().mtuBytes());
    }

    /** Ends the connections. Some perftest releases leave that to the other end, and wait for it. */
    @Override
    public void disconnect() {
        List<CmId> connected = datagrams ? List.of() : ids;
        for (CmId id : connected) {
            id.disconnect();
        }
        Deadline deadline = Deadline.after(DISCONNECT_TIME);
        for (CmId id : connected) {
            id.awaitDisconnect(deadline);
        }
    }
}
