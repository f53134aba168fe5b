package rdmabench.perftest;

import static java.util.Objects.requireNonNull;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import rdmabench.control.CmChannel;
import rdmabench.control.CmDialer;
import rdmabench.control.ControlChannel;
import rdmabench.control.TcpChannel;
import rdmabench.control.TcpListener;
import rdmabench.endpoint.Adapter;
import rdmabench.endpoint.LocalPort;
import rdmabench.os.CloseStack;
import rdmabench.os.RunException;
import rdmabench.spec.Gid;
import rdmabench.spec.LinkLayer;
import rdmabench.spec.PortSpec;
import rdmabench.spec.TestSpec;
import rdmabench.verbs.CmId;
import rdmabench.verbs.GidEntry;

/**
 * The control channel and the adapter of a session, once the control connection is made. Both belong to the stack that
 * was passed in.
 */
record Rendezvous(ControlChannel channel, Adapter adapter, Optional<InetAddress> source) {
    /** {@code whileWaiting} runs as soon as a client could connect, or before this client does. */
    static Rendezvous meet(SessionSpec session, SessionListener listener, Runnable whileWaiting, CloseStack owned) {
        return session.control().method() == ControlSpec.Method.TCP
                ? overTcp(session, listener, whileWaiting, owned)
                : overCm(session, listener, whileWaiting, owned);
    }

    private static Rendezvous overTcp(
            SessionSpec session, SessionListener listener, Runnable whileWaiting, CloseStack owned) {
        ControlSpec control = session.control();
        Duration timeout = session.test().timeout();
        if (control.isClient()) {
            Adapter adapter = owned.push(Adapter.open(session.port()));
            whileWaiting.run();
            return new Rendezvous(
                    owned.push(TcpChannel.connect(control.serverAddress(), control.sourceAddress(), timeout)),
                    adapter,
                    Optional.empty());
        }
        // Listening comes first, because scripts start the client after a fixed pause.
        try (TcpListener server = TcpListener.bind(control.listenAddress())) {
            Adapter adapter = owned.push(Adapter.open(session.port()));
            listener.listening();
            whileWaiting.run();
            return new Rendezvous(
                    owned.push(server.accept(
                            Version.BYTES, greeting -> Version.parse(greeting).isPresent(), timeout)),
                    adapter,
                    Optional.empty());
        }
    }

    private static Rendezvous overCm(
            SessionSpec session, SessionListener listener, Runnable whileWaiting, CloseStack owned) {
        ControlSpec control = session.control();
        TestSpec test = session.test();
        boolean everything = control.method() == ControlSpec.Method.CM;
        Adapter named =
                everything && session.port().device().isEmpty() ? null : owned.push(Adapter.open(session.port()));
        Optional<InetAddress> source = control.sourceAddress();
        CmChannel channel;
        if (control.isClient()) {
            whileWaiting.run();
            InetSocketAddress server = control.serverAddress();
            if (everything && named != null && source.isEmpty()) {
                source = addressOn(named, session.port(), server.getAddress());
            }
            channel = owned.push(CmChannel.connect(new CmDialer(server, source, test.path()), test.timeout()));
        } else {
            try (CmId server = CmId.listenOn(control.listenAddress(), false, 1)) {
                listener.listening();
                whileWaiting.run();
                channel = owned.push(CmChannel.accept(server, test.path(), test.timeout()));
            }
        }
        if (!everything) {
            return new Rendezvous(channel, requireNonNull(named), source);
        }
        Adapter routed = Adapter.of(channel.id());
        if (named != null && !named.device().name().equals(routed.device().name())) {
            throw new RunException("-d names " + named.device().name() + ", but RDMA CM reaches the peer through "
                    + routed.device().name() + "; use the IP addresses of the link to be tested, or --bind_source_ip");
        }
        return new Rendezvous(channel, routed, source);
    }

    /** On RoCE a GID is an IP address. Connecting from it keeps the traffic on the device that the user named. */
    private static Optional<InetAddress> addressOn(Adapter adapter, PortSpec spec, InetAddress server) {
        LocalPort port = adapter.firstPort();
        if (port.attributes().linkLayer() != LinkLayer.ETHERNET
                || adapter.device().isIwarp()) {
            return Optional.empty();
        }
        List<Gid> usable = new ArrayList<>();
        for (GidEntry entry : spec.gidIndex().isPresent()
                ? List.of(port.gid())
                : adapter.device().gids(port.number())) {
            if (entry.gid().isIpv4() == (server instanceof Inet4Address)
                    && !entry.gid().isLinkLocal()
                    && !usable.contains(entry.gid())) {
                usable.add(entry.gid());
            }
        }
        // Among several addresses, such as one for each VLAN, leave the choice to the routing table.
        return usable.size() == 1 ? Optional.of(usable.getFirst().toAddress()) : Optional.empty();
    }
}
