package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import rdmabench.bindings.libc.libc_h;
import rdmabench.bindings.rdma.rdma_addr;
import rdmabench.bindings.rdma.rdma_cm_id;
import rdmabench.bindings.rdma.rdma_conn_param;
import rdmabench.bindings.rdma.rdma_event_channel;
import rdmabench.bindings.rdma.rdma_h;
import rdmabench.bindings.rdma.rdma_ib_addr;
import rdmabench.bindings.rdma.rdma_route;
import rdmabench.os.CloseStack;
import rdmabench.os.Deadline;
import rdmabench.os.Descriptors;
import rdmabench.os.NativeCallException;
import rdmabench.os.RawMemory;
import rdmabench.os.RunException;
import rdmabench.spec.Gid;

/** An RDMA CM identifier: a listener, or one end of a connection. Each has its own event channel. */
public final class CmId extends Handle {
    /** The key of every datagram queue pair that RDMA CM sets up. */
    public static final int QKEY = 0x01234567;

    /** An interrupt does not end a native wait. */
    private static final int INTERRUPT_CHECK_MILLIS = 200;

    /** The kernel can miss a quick ARP answer, and then looks again only when this time is up. */
    private static final int ADDRESS_MILLIS = 2000;

    private final long channel;
    private final boolean datagrams;
    private boolean disconnected;

    /**
     * One side's read depths and retry count for a connection.
     *
     * @param privateData ASCII text for the peer. Every transport carries at least 56 characters
     */
    public record Offer(int readsAsTarget, int readsAsInitiator, int retryCount, String privateData) {
        public Offer(int readsAsTarget, int readsAsInitiator, int retryCount) {
            this(readsAsTarget, readsAsInitiator, retryCount, "");
        }
    }

    /** Where to send datagrams. */
    public record DatagramPeer(Route route, int qpNumber, int qkey) {}

    /** A connection request, whose id now belongs to the caller. */
    public record Request(CmId id, Offer offer) {}

    /** The peer rejected the connection, or nothing listens on its port. */
    public static final class RejectedException extends RunException {
        private RejectedException(String message) {
            super(message);
        }
    }

    private CmId(long id, long channel, boolean datagrams) {
        super(id);
        this.channel = channel;
        this.datagrams = datagrams;
    }

    public static CmId create(boolean datagrams) {
        Libraries.requireInstalled();
        long channel = createChannel();
        try (Arena arena = Arena.ofConfined()) {
            long id = arena.allocate(Long.BYTES, Long.BYTES).address();
            Verb.RDMA_CREATE_ID.call(channel, id, 0, datagrams ? rdma_h.RDMA_PS_UDP() : rdma_h.RDMA_PS_TCP());
            return new CmId(RawMemory.getLong(id), channel, datagrams);
        } catch (RuntimeException e) {
            Verb.RDMA_DESTROY_EVENT_CHANNEL.call(channel);
            throw e;
        }
    }

    private static long createChannel() {
        try {
            return Verb.RDMA_CREATE_EVENT_CHANNEL.call();
        } catch (NativeCallException e) {
            throw e.because("RDMA CM needs an RDMA device, the rdma_ucm module and /dev/infiniband/rdma_cm");
        }
    }

    public void bind(InetSocketAddress local) {
        try (Arena arena = Arena.ofConfined()) {
            Verb.RDMA_BIND_ADDR.call(address(), SocketAddresses.of(arena, local));
        } catch (NativeCallException e) {
            throw e.because(
                    e.errno() == libc_h.EADDRINUSE()
                            ? "another program listens on port " + local.getPort()
                            : local.getHostString() + " is not the address of an RDMA interface of this host");
        }
    }

    public static CmId listenOn(InetSocketAddress local, boolean datagrams, int backlog) {
        try (CloseStack owned = new CloseStack()) {
            CmId id = owned.push(create(datagrams));
            id.bind(local);
            Verb.RDMA_LISTEN.call(id.address(), backlog);
            owned.transfer();
            return id;
        }
    }

    /** Empty if no request comes before the deadline. */
    public Optional<Request> nextRequest(Deadline deadline) {
        Optional<CmEvent> event = nextEvent(deadline);
        if (event.isEmpty()) {
            return Optional.empty();
        }
        expect(event.get(), rdma_h.RDMA_CM_EVENT_CONNECT_REQUEST(), "listening");
        try (CloseStack owned = new CloseStack()) {
            CmId id = owned.push(new CmId(event.get().id(), createChannel(), datagrams));
            Verb.RDMA_MIGRATE_ID.call(id.address(), id.channel);
            owned.transfer();
            return Optional.of(new Request(id, event.get().offer()));
        }
    }

    /** Finds the local device and the path to {@code remote}. Set the type of service first. */
    public void resolve(Optional<InetAddress> source, InetSocketAddress remote, Deadline deadline) {
        String step = "finding a route to " + remote.getHostString()
                + ", which must be the address of the peer's RDMA interface,";
        try (Arena arena = Arena.ofConfined()) {
            long local = source.isPresent() ? SocketAddresses.of(arena, new InetSocketAddress(source.get(), 0)) : 0;
            Verb.RDMA_RESOLVE_ADDR.call(
                    address(),
                    local,
                    SocketAddresses.of(arena, remote),
                    Math.min(ADDRESS_MILLIS, deadline.remainingMillis() / 2));
        } catch (NativeCallException e) {
            throw RunException.suspecting(
                    RunException.Suspect.UNREACHABLE_PEER,
                    e.because("no RDMA interface of this host leads to " + remote.getHostString()));
        }
        await(rdma_h.RDMA_CM_EVENT_ADDR_RESOLVED(), step, deadline);
        Verb.RDMA_RESOLVE_ROUTE.call(address(), deadline.remainingMillis());
        await(rdma_h.RDMA_CM_EVENT_ROUTE_RESOLVED(), step, deadline);
    }

    public void setTypeOfService(int typeOfService) {
        setOption(rdma_h.RDMA_OPTION_ID_TOS(), typeOfService);
    }

    public void setAckTimeout(int exponent) {
        setOption(rdma_h.RDMA_OPTION_ID_ACK_TIMEOUT(), exponent);
    }

    private void setOption(int option, int value) {
        try (Arena arena = Arena.ofConfined()) {
            Verb.RDMA_SET_OPTION.call(
                    address(),
                    rdma_h.RDMA_OPTION_ID(),
                    option,
                    arena.allocateFrom(ValueLayout.JAVA_BYTE, (byte) value).address(),
                    1);
        }
    }

    /** The device that this id is bound to. Everything used with the id must come from this context. */
    public Device device() {
        return Device.borrow(RawMemory.getLong(address() + rdma_cm_id.verbs$offset()));
    }

    /** A loopback or wildcard address belongs to no device. */
    public boolean isOnDevice() {
        return RawMemory.getLong(address() + rdma_cm_id.verbs$offset()) != 0;
    }

    public int port() {
        return Byte.toUnsignedInt(rdma_cm_id.port_num(struct()));
    }

    /** The port number in the local IP address, which the kernel chose if the id was bound to 0. */
    public int servicePort() {
        return SocketAddresses.portOf(rdma_addr.src_storage(rdma_route.addr(rdma_cm_id.route(struct()))));
    }

    public Gid localGid() {
        MemorySegment addresses = rdma_addr.addr(rdma_route.addr(rdma_cm_id.route(struct())));
        return Gid.of(rdma_ib_addr.sgid(addresses).toArray(ValueLayout.JAVA_BYTE));
    }

    private MemorySegment struct() {
        return RawMemory.view(address(), rdma_cm_id.sizeof());
    }

    /** RDMA CM takes the queue pair through its states. Close it before this id. */
    public QueuePair createQueuePair(ProtectionDomain domain, QueuePairConfig config) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment init = config.layOut(arena);
            Remedies.create(Verb.RDMA_CREATE_QP, address(), domain.address(), init.address());
            return new QueuePair(
                    rdma_cm_id.qp(struct()).address(),
                    domain.device().ops(),
                    config.transport(),
                    init,
                    () -> Verb.RDMA_DESTROY_QP.call(address()));
        }
    }

    /**
     * Connects, and for a datagram id returns where to send.
     *
     * @throws RejectedException if nothing listens yet
     */
    public Optional<DatagramPeer> connect(Offer offer, Deadline deadline) {
        try {
            negotiate(Verb.RDMA_CONNECT, offer);
        } catch (NativeCallException e) {
            // siw makes its TCP connection inside the call, and raises no event if that is refused.
            throw e.errno() == libc_h.ECONNREFUSED() ? new RejectedException("RDMA CM: " + e.getMessage()) : e;
        }
        return await(rdma_h.RDMA_CM_EVENT_ESTABLISHED(), "connecting", deadline).datagram();
    }

    public void accept(Offer offer, Deadline deadline) {
        try {
            negotiate(Verb.RDMA_ACCEPT, offer);
            if (!datagrams) {
                await(rdma_h.RDMA_CM_EVENT_ESTABLISHED(), "accepting a connection", deadline);
            }
        } catch (RunException e) {
            throw new RunException(e.getMessage() + ": the peer has probably failed or been stopped", e);
        }
    }

    private void negotiate(Verb verb, Offer offer) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment param = rdma_conn_param.allocate(arena);
            rdma_conn_param.responder_resources(param, (byte) offer.readsAsTarget());
            rdma_conn_param.initiator_depth(param, (byte) offer.readsAsInitiator());
            rdma_conn_param.retry_count(param, (byte) offer.retryCount());
            rdma_conn_param.rnr_retry_count(param, QueuePair.ENDLESS_RNR_RETRY);
            if (!offer.privateData().isEmpty()) {
                rdma_conn_param.private_data(param, arena.allocateFrom(offer.privateData()));
                rdma_conn_param.private_data_len(
                        param, (byte) offer.privateData().length());
            }
            verb.call(address(), param.address());
        }
    }

    /**
     * Registers a port with the subnet manager as a member of a group, until this datagram id is closed. The id must be
     * bound to the port's IPoIB address, as the kernel copies the group's settings from that interface's broadcast group.
     */
    public Route joinGroup(Gid group, Deadline deadline) {
        try (Arena arena = Arena.ofConfined()) {
            Verb.RDMA_JOIN_MULTICAST.call(address(), SocketAddresses.of(arena, group), 0);
        }
        return await(rdma_h.RDMA_CM_EVENT_MULTICAST_JOIN(), "joining the multicast group", deadline)
                .datagram()
                .orElseThrow()
                .route();
    }

    /** Waits for the connection to end. The peer's kernel ends it when the peer dies. */
    public boolean awaitDisconnect(Deadline deadline) {
        while (!disconnected) {
            if (nextEvent(deadline).isEmpty()) {
                return false;
            }
        }
        return true;
    }

    /** Ends the connection, if it has not ended already. */
    public void disconnect() {
        try {
            Verb.RDMA_DISCONNECT.call(address());
        } catch (NativeCallException e) {
            disconnected = true;
        }
    }

    /** Readable when an event is waiting. */
    public int descriptor() {
        return RawMemory.getInt(channel + rdma_event_channel.fd$offset());
    }

    private CmEvent await(int type, String step, Deadline deadline) {
        CmEvent event = nextEvent(deadline)
                .orElseThrow(() -> RunException.suspecting(
                        RunException.Suspect.UNREACHABLE_PEER,
                        new RunException("RDMA CM: " + step + " got no answer in " + deadline)));
        expect(event, type, step);
        return event;
    }

    private void expect(CmEvent event, int type, String step) {
        if (event.type() == type) {
            return;
        }
        String message = "RDMA CM: " + step + " ended with " + event.describe();
        // A datagram port with no listener answers "unreachable".
        boolean rejected = event.type() == rdma_h.RDMA_CM_EVENT_REJECTED()
                || (datagrams && event.type() == rdma_h.RDMA_CM_EVENT_UNREACHABLE());
        throw RunException.suspecting(
                RunException.Suspect.UNREACHABLE_PEER,
                rejected ? new RejectedException(message) : new RunException(message));
    }

    private Optional<CmEvent> nextEvent(Deadline deadline) {
        while (!Descriptors.awaitReadable(
                Deadline.after(Duration.ofMillis(Math.min(INTERRUPT_CHECK_MILLIS, deadline.remainingMillis()))),
                descriptor())) {
            if (deadline.hasPassed() || Thread.currentThread().isInterrupted()) {
                return Optional.empty();
            }
        }
        try (Arena arena = Arena.ofConfined()) {
            long slot = arena.allocate(Long.BYTES, Long.BYTES).address();
            Verb.RDMA_GET_CM_EVENT.call(channel, slot);
            CmEvent event = CmEvent.copyOf(RawMemory.getLong(slot), datagrams);
            Verb.RDMA_ACK_CM_EVENT.call(RawMemory.getLong(slot));
            disconnected |= event.type() == rdma_h.RDMA_CM_EVENT_DISCONNECTED()
                    || event.type() == rdma_h.RDMA_CM_EVENT_DEVICE_REMOVAL();
            return Optional.of(event);
        }
    }

    @Override
    void destroy() {
        Verb.RDMA_DESTROY_ID.call(address());
        Verb.RDMA_DESTROY_EVENT_CHANNEL.call(channel);
    }
}
