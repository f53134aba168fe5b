package rdmabench.perftest;

import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import rdmabench.control.CmChannel;
import rdmabench.control.CmDialer;
import rdmabench.control.ControlChannel;
import rdmabench.endpoint.Adapter;
import rdmabench.endpoint.AddressLink;
import rdmabench.endpoint.CmLink;
import rdmabench.endpoint.DataLink;
import rdmabench.endpoint.Endpoint;
import rdmabench.endpoint.LinkTerms;
import rdmabench.endpoint.QpAddress;
import rdmabench.loop.LoopPlan;
import rdmabench.loop.WarmUp;
import rdmabench.memory.Gpu;
import rdmabench.os.CloseStack;
import rdmabench.os.Deadline;
import rdmabench.os.RunException;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.Metric;
import rdmabench.spec.Placement;
import rdmabench.spec.Role;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.CmId;

/** Runs one perftest command as client or server, against C perftest or another of these. */
public final class Session {
    /** Registering memory and making queue pairs takes the peer time, which is no sign that it is frozen. */
    private static final long SETUP_BYTES_PER_MILLI = 100_000;

    private static final long SETUP_MILLIS_PER_QP = 5;
    private static final Duration DISCONNECT_TIME = Duration.ofSeconds(1);

    private final SessionSpec spec;
    private final SessionListener listener;
    private volatile boolean stopRequested;
    private CompletableFuture<Void> warmUp = CompletableFuture.completedFuture(null);

    public Session(SessionSpec spec, SessionListener listener) {
        this.spec = spec;
        this.listener = listener;
    }

    /** From any thread: ends an endless run normally, and fails any other. */
    public void requestStop() {
        stopRequested = true;
    }

    /**
     * Releases everything before it returns.
     *
     * @throws RunException with the cause, if the test does not run to its end
     */
    public void run() {
        try (CloseStack owned = new CloseStack()) {
            if (spec.control().method() == ControlSpec.Method.NONE) {
                new ConnectionlessRun(spec, listener, () -> stopRequested).run(owned);
            } else {
                runWithPeer(owned);
            }
        }
    }

    private void runWithPeer(CloseStack owned) {
        Rendezvous met = Rendezvous.meet(spec, listener, () -> prepare(owned), owned);
        ControlSpec control = spec.control();
        if (met.adapter().device().isIwarp() && control.method() != ControlSpec.Method.CM) {
            listener.warning(met.adapter().device().name() + " is an iWARP device, which normally needs -R");
        }
        Conversation conversation = new Conversation(
                met.channel(),
                control.isClient(),
                control.method() != ControlSpec.Method.TCP,
                spec.test().timeout());
        Handshake handshake = Handshake.exchange(conversation, spec, met.adapter(), listener);
        Adapter adapter = handshake.adapter();
        TestSpec test = handshake.test();
        if (met.channel().isWithinHost() && !test.workload().isPassive(Role.RESPONDER)) {
            test = test.withPlacement(test.placement().with(Placement.Share.ofOneHost(spec.role())));
        }
        conversation.setPatience(test.timeout()
                .plusMillis(test.queues().qps()
                        * (SETUP_MILLIS_PER_QP + test.workload().sizeBytes() / SETUP_BYTES_PER_MILLI)));
        Endpoint endpoint = owned.push(Endpoint.open(adapter, test, spec.role(), handshake.link()));

        DataLink link = control.method() == ControlSpec.Method.CM
                ? connectThroughCm(endpoint, conversation, met.source())
                : AddressLink.open(endpoint);
        int mtuBytes = link.pathMtuBytes().orElse(handshake.link().mtuBytes());
        checkWhatWasGranted(handshake.link(), mtuBytes, adapter, endpoint);

        warmUp.join();

        // perftest's tests differ in how often they exchange keys, and we must match each.
        List<QpAddress> local = link.addresses();
        boolean send = test.workload().operation().isSend();
        if (test.workload().metric() == Metric.LATENCY && !send) {
            conversation.exchangeKey(local.getFirst());
        }
        List<QpAddress> remote = conversation.exchangeKeys(local);
        link.connect(remote);
        listener.connected(Connection.of(test, adapter, handshake.link(), mtuBytes, endpoint, local, remote));
        if (send) {
            conversation.exchangeKey(local.getFirst());
        }
        conversation.exchangeKeys(local);

        new RunSequence(spec, handshake, conversation, endpoint, local.getFirst(), listener, () -> stopRequested).run();
        listener.finished();
        disconnect(conversation.channel(), link, test.workload());
    }

    /** Makes the connections between two exchanges of empty keys. */
    private DataLink connectThroughCm(Endpoint endpoint, Conversation conversation, Optional<InetAddress> source) {
        CmLink link = new CmLink(endpoint);
        link.watchPeerWith(conversation.channel()::requirePeer);
        if (spec.control().isClient()) {
            conversation.exchangeKey(QpAddress.NONE);
            link.dial(new CmDialer(
                    spec.control().serverAddress(), source, spec.test().path()));
        } else {
            // Clients before 6.29 crash if their first request is rejected, so listening precedes the answer.
            try (CmId server = link.listen(spec.control().listenAddress())) {
                conversation.exchangeKey(QpAddress.NONE);
                link.accept(server);
            }
        }
        conversation.exchangeKey(QpAddress.NONE);
        return link;
    }

    /** A GPU's driver takes seconds to start, which must not count against the peer's timeout. */
    private void prepare(CloseStack owned) {
        if (spec.test().memory().location() instanceof MemorySpec.GpuMemory gpu) {
            owned.push(Gpu.open(gpu));
        }
        // The loop is compiled while the two ends connect.
        warmUp = CompletableFuture.runAsync(
                () -> WarmUp.run(spec.test(), spec.role(), LoopPlan.Mode.AT_ONCE, false),
                work -> Thread.ofPlatform().name("rdmabench-warm-up").daemon().start(work));
    }

    private void checkWhatWasGranted(LinkTerms link, int mtuBytes, Adapter adapter, Endpoint endpoint) {
        TestSpec test = spec.test();
        if (mtuBytes > adapter.activeMtuBytes()) {
            throw new RunException("RDMA CM took the peer's MTU of " + mtuBytes + ", and this port carries only "
                    + adapter.activeMtuBytes() + "; with -R, both network interfaces need the same MTU");
        }
        if (adapter.device().isIwarp()
                && test.workload().verified()
                && test.workload().operation().isWrite()) {
            throw new RunException(
                    "--data_validation of writes does not work on iWARP, because the connection breaks if the sender is faster than the validation; use ib_send_bw or ib_read_bw");
        }
        if (mtuBytes != link.mtuBytes()) {
            listener.warning(
                    "RDMA CM chose an MTU of " + mtuBytes + ", where the two ends had agreed on " + link.mtuBytes()
                            + "; with -R only the network interfaces' MTU counts, and it must be the same at both");
        }
        if (!link.usesGid()
                && spec.control().method() != ControlSpec.Method.CM
                && (test.path().trafficClass() != 0 || !test.path().flowLabels().isEmpty())) {
            listener.warning("--tclass and --flow_label have no effect on InfiniBand without --gid-index");
        }
        if (endpoint.inlineBytes() < test.queues().inlineBytes().orElse(0)) {
            listener.warning("the device granted an inline size of only " + endpoint.inlineBytes());
        }
    }

    /** A write latency test ends with no exchange, so this end stays until the peer's last write is surely acknowledged. */
    private void disconnect(ControlChannel channel, DataLink link, Workload workload) {
        boolean noClosingExchange =
                workload.metric() == Metric.LATENCY && workload.operation().isWrite();
        if (noClosingExchange && channel instanceof CmChannel) {
            Deadline.after(DISCONNECT_TIME.dividedBy(10)).await();
        }
        link.disconnect();
        channel.finish(Deadline.after(DISCONNECT_TIME));
    }
}
