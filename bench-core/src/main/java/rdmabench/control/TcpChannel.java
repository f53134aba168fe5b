package rdmabench.control;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import jdk.net.ExtendedSocketOptions;
import rdmabench.os.Deadline;
import rdmabench.os.RunException;

/** A control channel over TCP. */
public final class TcpChannel implements ControlChannel {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(2);
    private static final Duration LONGEST_RETRY_PAUSE = Duration.ofMillis(100);

    private final SocketChannel socket;
    private final Selector selector;
    /** Always in write mode: the bytes received so far lie before its position. */
    private final ByteBuffer incoming;

    private boolean peerIsGone;
    private boolean linkIsCut;

    TcpChannel(SocketChannel socket, ByteBuffer incoming, Duration timeout) throws IOException {
        this.socket = socket;
        this.incoming = incoming;
        socket.configureBlocking(false);
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        // A passive end waits as long as the test takes, so the kernel must notice a cut cable for it.
        int probeSeconds = Math.clamp(timeout.toSeconds() / 10, 1, 3000);
        socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, probeSeconds);
        socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, probeSeconds);
        socket.setOption(
                ExtendedSocketOptions.TCP_KEEPCOUNT, Math.clamp(timeout.toSeconds() / probeSeconds - 2, 2, 127));
        selector = Selector.open();
        socket.register(selector, SelectionKey.OP_READ);
    }

    /** Keeps trying while nothing listens, so that a client may start before its server. */
    public static TcpChannel connect(InetSocketAddress server, Optional<InetAddress> source, Duration timeout) {
        SocketChannel socket = dial(server, source, timeout);
        try {
            return new TcpChannel(socket, ByteBuffer.allocate(MAX_MESSAGE_BYTES), timeout);
        } catch (IOException e) {
            LineChannel.discard(socket);
            throw PeerLostException.closed();
        }
    }

    static SocketChannel dial(InetSocketAddress server, Optional<InetAddress> source, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        for (Duration pause = RETRY_PAUSE;
                ;
                pause = Collections.min(List.of(pause.plus(RETRY_PAUSE.dividedBy(4)), LONGEST_RETRY_PAUSE))) {
            try {
                return attempt(server, source, deadline);
            } catch (IOException e) {
                Deadline.after(pause).await();
                if (!(e instanceof ConnectException) || deadline.remainingMillis() <= LONGEST_RETRY_PAUSE.toMillis()) {
                    // The last sentence is perftest's. Scripts search for it to decide whether to retry.
                    throw new RunException(
                            "Couldn't connect to " + server.getHostString() + ":" + server.getPort() + " ("
                                    + e.getMessage()
                                    + "); check that the server is running and that no firewall blocks the port. Unable to init the socket connection",
                            e);
                }
            }
        }
    }

    private static SocketChannel attempt(InetSocketAddress server, Optional<InetAddress> source, Deadline deadline)
            throws IOException {
        SocketChannel socket = SocketChannel.open(familyOf(server));
        try {
            if (source.isPresent()) {
                socket.bind(new InetSocketAddress(source.get(), 0));
            }
            socket.socket().connect(server, Math.max(1, deadline.remainingMillis()));
            return socket;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    static StandardProtocolFamily familyOf(InetSocketAddress address) {
        return address.getAddress() instanceof Inet6Address
                ? StandardProtocolFamily.INET6
                : StandardProtocolFamily.INET;
    }

    /**
     * One write, because perftest reads once and fails on a short count. The ends take turns, so the socket's buffer
     * always has room.
     */
    @Override
    public void send(byte[] message, Deadline deadline) {
        try {
            if (socket.write(ByteBuffer.wrap(message)) < message.length) {
                throw PeerLostException.silent(deadline);
            }
        } catch (IOException e) {
            throw PeerLostException.closed();
        }
    }

    @Override
    public byte[] receive(int minBytes, int maxBytes, Deadline deadline) {
        for (read(); incoming.position() < minBytes; read()) {
            if (peerIsGone) {
                throw linkIsCut ? PeerLostException.unreachable() : PeerLostException.closed();
            }
            if (!awaitInput(deadline)) {
                throw PeerLostException.silent(deadline);
            }
        }
        byte[] message = new byte[Math.min(maxBytes, incoming.position())];
        incoming.flip().get(message).compact();
        return message;
    }

    @Override
    public PeerState peerState() {
        read();
        if (linkIsCut) {
            throw PeerLostException.unreachable();
        }
        if (peerIsGone) {
            return PeerState.GONE;
        }
        return incoming.position() > 0 ? PeerState.WAITING : PeerState.SILENT;
    }

    @Override
    public boolean isWithinHost() {
        InetAddress peer = socket.socket().getInetAddress();
        return peer.isLoopbackAddress() || peer.equals(socket.socket().getLocalAddress());
    }

    /** Reads to the end, because closing with unread input would reset the connection under the peer's last write. */
    @Override
    public void finish(Deadline deadline) {
        try {
            socket.shutdownOutput();
        } catch (IOException e) {
            peerIsGone = true;
        }
        while (!peerIsGone && awaitInput(deadline)) {
            incoming.clear();
            read();
        }
    }

    private void read() {
        try {
            peerIsGone |= socket.read(incoming) < 0;
        } catch (IOException e) {
            peerIsGone = true;
            // A reset comes as a SocketException. Unanswered keep-alive probes do not.
            linkIsCut |= !(e instanceof SocketException);
        }
    }

    /** Returns false once the deadline has passed. */
    private boolean awaitInput(Deadline deadline) {
        int millis = deadline.remainingMillis();
        if (millis == 0 || Thread.currentThread().isInterrupted()) {
            return false;
        }
        try {
            selector.select(_ -> {}, millis);
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try (socket) {
            selector.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
