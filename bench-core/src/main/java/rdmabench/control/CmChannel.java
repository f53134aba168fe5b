package rdmabench.control;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rdmabench.memory.RegisteredBuffer;
import rdmabench.os.CloseStack;
import rdmabench.os.Deadline;
import rdmabench.os.Descriptors;
import rdmabench.os.RunException;
import rdmabench.spec.Operation;
import rdmabench.spec.PathSpec;
import rdmabench.verbs.Access;
import rdmabench.verbs.CmId;
import rdmabench.verbs.CompletionChannel;
import rdmabench.verbs.CompletionQueue;
import rdmabench.verbs.CompletionWaiter;
import rdmabench.verbs.Completions;
import rdmabench.verbs.Device;
import rdmabench.verbs.ProtectionDomain;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.QueuePairConfig;
import rdmabench.verbs.ReceiveList;
import rdmabench.verbs.SendList;
import rdmabench.verbs.SendRequest;
import rdmabench.verbs.Span;
import rdmabench.verbs.Target;

/** A control channel over an RDMA CM connection, on which each message is one send. It sleeps while it waits. */
public final class CmChannel implements ControlChannel {
    /**
     * The number of receives that stay posted. Heartbeats come several in a row, and on iWARP a message that finds no
     * receive ends the connection.
     */
    private static final int QUEUE_DEPTH = 32;

    private static final long MESSAGE_ID = 0;
    private static final long PROBE_ID = 1;
    private static final int PROBES_PER_TIMEOUT = 10;
    private static final Duration DISCONNECT_TIME = Duration.ofMillis(200);

    private final CmId id;
    private final CloseStack owned;
    private final RegisteredBuffer buffer;
    private final QueuePair queuePair;
    private final CompletionChannel events;
    private final CompletionWaiter waiter;
    private final Completions sent;
    private final Completions arrived;
    private final List<ReceiveList> receives;
    private byte @Nullable [] pending;
    private boolean broken;
    private boolean sending;
    private boolean probing;
    private final Duration timeout;
    /** When the next probe is due, or the answer to the one under way. */
    private Deadline probeDue;

    /** On success, the channel owns everything in {@code stack}, which must include the id. */
    private CmChannel(CmId id, Duration timeout, CloseStack stack) {
        this.id = id;
        this.timeout = timeout;
        probeDue = Deadline.after(timeout.dividedBy(PROBES_PER_TIMEOUT));
        Device device = id.device();
        @SuppressWarnings("MustBeClosedChecker") // The stack closes it.
        Arena arena = Arena.ofShared();
        stack.defer(arena::close);
        ProtectionDomain domain = stack.push(device.allocateProtectionDomain());
        buffer = stack.push(
                RegisteredBuffer.allocate(domain, receiveOffset(QUEUE_DEPTH), EnumSet.of(Access.LOCAL_WRITE)));
        events = stack.push(device.createCompletionChannel(0));
        CompletionQueue sendQueue = stack.push(CompletionQueue.create(device, QUEUE_DEPTH, events, null));
        CompletionQueue receiveQueue = stack.push(CompletionQueue.create(device, QUEUE_DEPTH, events, null));
        queuePair =
                stack.push(id.createQueuePair(domain, QueuePairConfig.reliable(sendQueue, receiveQueue, QUEUE_DEPTH)));
        waiter = CompletionWaiter.of(arena, events, List.of(sendQueue, receiveQueue));
        sent = Completions.of(arena, sendQueue, 1);
        arrived = Completions.of(arena, receiveQueue, 1);
        receives = IntStream.range(0, QUEUE_DEPTH)
                .mapToObj(slot -> receiveInto(slot, arena))
                .toList();
        receives.forEach(ReceiveList::post);
        owned = stack;
    }

    private ReceiveList receiveInto(int slot, Arena arena) {
        return ReceiveList.of(arena, queuePair, List.of(buffer.span(receiveOffset(slot), MAX_MESSAGE_BYTES)), slot);
    }

    /** The buffer holds the message to send, and then one slot for each receive. */
    private static long receiveOffset(int slot) {
        return (slot + 1L) * MAX_MESSAGE_BYTES;
    }

    public static CmChannel connect(CmDialer dialer, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        return dialer.retrying(
                deadline,
                () -> establish(
                        dialer.resolve(false, deadline), timeout, id -> id.connect(offer(dialer.path()), deadline)));
    }

    /** Waits for a client for as long as it takes. */
    public static CmChannel accept(CmId listener, PathSpec path, Duration timeout) {
        return establish(listener.nextRequest(Deadline.NEVER).orElseThrow().id(), timeout, id -> {
            id.setAckTimeout(path.ackTimeout());
            id.accept(offer(path), Deadline.after(timeout));
        });
    }

    private static CmId.Offer offer(PathSpec path) {
        return new CmId.Offer(0, 0, path.retryCount());
    }

    private static CmChannel establish(CmId id, Duration timeout, Consumer<CmId> handshake) {
        CloseStack stack = new CloseStack();
        try (CloseStack onFailure = new CloseStack()) {
            onFailure.push(stack).push(id);
            CmChannel channel = new CmChannel(id, timeout, stack);
            handshake.accept(id);
            onFailure.transfer();
            return channel;
        }
    }

    /** The connection's id, which tells the device, port and GID that lead to the peer. */
    public CmId id() {
        return id;
    }

    @Override
    public void send(byte[] message, Deadline deadline) {
        MemorySegment.copy(MemorySegment.ofArray(message), 0, buffer.memory(), 0, message.length);
        post(Operation.SEND, buffer.span(0, message.length), MESSAGE_ID);
        sending = true;
        // The peer's answer, or its disconnect, may arrive before the acknowledgement of this send.
        await(() -> !sending, deadline);
    }

    private void post(Operation operation, Span bytes, long requestId) {
        try (Arena arena = Arena.ofConfined()) {
            SendList.of(
                            arena,
                            queuePair,
                            List.of(new SendRequest(operation, bytes, Target.CONNECTED, false, true, requestId, 0)))
                    .post();
        }
    }

    /**
     * Takes what has completed, and probes the link when that is due. RDMA CM does not report a cut cable, so a passive
     * end would wait forever. The probe is an empty write, which the peer's adapter answers without its program
     * knowing.
     */
    private void service() {
        try {
            takeArrival();
            while (!broken && sent.poll() > 0) {
                if (sent.successfulId(0) == MESSAGE_ID) {
                    sending = false;
                } else {
                    probing = false;
                    probeDue = Deadline.after(timeout.dividedBy(PROBES_PER_TIMEOUT));
                }
            }
            if (!probing && probeDue.hasPassed() && !isGone()) {
                post(Operation.WRITE, Span.NONE, PROBE_ID);
                probing = true;
                probeDue = Deadline.after(timeout.minus(timeout.dividedBy(PROBES_PER_TIMEOUT / 2)));
            }
        } catch (RunException e) {
            broken = true;
            // The receive's flush can show before the probe's failure, so only a disconnection tells that the peer
            // left.
            if (!id.awaitDisconnect(Deadline.after(DISCONNECT_TIME))) {
                throw PeerLostException.unreachable();
            }
        }
        if (probing && probeDue.hasPassed() && !isGone()) {
            throw PeerLostException.unreachable();
        }
    }

    @Override
    public byte[] receive(int minBytes, int maxBytes, Deadline deadline) {
        await(() -> pending != null, deadline);
        byte[] message = pending;
        pending = null;
        if (message == null) {
            throw PeerLostException.closed();
        }
        if (message.length < minBytes || message.length > maxBytes) {
            throw new RunException("the peer sent " + message.length + " bytes where " + minBytes
                    + " were expected; give both ends the same options");
        }
        return message;
    }

    private void takeArrival() {
        if (pending == null && !broken && arrived.poll() > 0) {
            int slot = (int) arrived.successfulId(0);
            pending = buffer.memory()
                    .asSlice(receiveOffset(slot), arrived.receivedBytes(0))
                    .toArray(ValueLayout.JAVA_BYTE);
            receives.get(slot).post();
        }
    }

    /** Also returns if the peer goes away first. */
    private void await(BooleanSupplier condition, Deadline deadline) {
        while (true) {
            // What the peer sent before it left must still be taken.
            boolean gone = isGone();
            service();
            if (gone || broken || condition.getAsBoolean()) {
                return;
            }
            if (deadline.hasPassed() || Thread.currentThread().isInterrupted()) {
                throw PeerLostException.silent(deadline);
            }
            Descriptors.awaitReadable(
                    probeDue.remainingMillis() < deadline.remainingMillis() ? probeDue : deadline,
                    events.descriptor(),
                    id.descriptor());
            if (Descriptors.awaitReadable(Deadline.after(Duration.ZERO), events.descriptor())) {
                waiter.await();
            }
        }
    }

    private boolean isGone() {
        return broken || id.awaitDisconnect(Deadline.after(Duration.ZERO));
    }

    @Override
    public PeerState peerState() {
        service();
        if (isGone()) {
            return PeerState.GONE;
        }
        return pending != null ? PeerState.WAITING : PeerState.SILENT;
    }

    /** Nobody waits for this connection to end: perftest does not watch it. */
    @Override
    public void finish(Deadline deadline) {
        id.disconnect();
    }

    @Override
    public void close() {
        owned.close();
    }
}
