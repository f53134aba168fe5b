package rdmabench.control;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Predicate;
import java.util.function.Supplier;
import rdmabench.os.CloseStack;
import rdmabench.os.Deadline;
import rdmabench.os.Resource;
import rdmabench.os.RunException;

/** Waits for peers. Port scans, stray requests and silent connections are ignored. */
public final class TcpListener implements Resource {
    private static final int MAX_STRANGERS = 64;

    private final ServerSocketChannel server;
    private final Selector selector;
    private final Deque<SocketChannel> strangers = new ArrayDeque<>();

    /** A connection, what it was asked, and what it has answered so far. */
    private record Visitor(SocketChannel socket, ByteBuffer question, ByteBuffer input) {}

    private TcpListener(ServerSocketChannel server, Selector selector) {
        this.server = server;
        this.selector = selector;
    }

    public static TcpListener bind(InetSocketAddress address) {
        try (CloseStack owned = new CloseStack()) {
            TcpListener listener = owned.push(
                    new TcpListener(ServerSocketChannel.open(TcpChannel.familyOf(address)), Selector.open()));
            listener.server
                    .setOption(StandardSocketOptions.SO_REUSEADDR, true)
                    .bind(address, 4 * MAX_STRANGERS)
                    .configureBlocking(false)
                    .register(listener.selector, SelectionKey.OP_ACCEPT);
            owned.transfer();
            return listener;
        } catch (IOException | UnsupportedOperationException e) {
            throw new RunException(
                    "Couldn't listen to port " + address.getPort() + " on " + address.getHostString() + " ("
                            + e.getMessage() + ")",
                    e);
        }
    }

    public int port() {
        return server.socket().getLocalPort();
    }

    /** Returns the first connection that opens with a valid greeting, which is left for the caller to receive. */
    public TcpChannel accept(int greetingBytes, Predicate<byte[]> isValid, Duration timeout) {
        try {
            Visitor peer = await(
                    () -> new byte[0],
                    greetingBytes,
                    visitor -> isValid.test(contents(visitor.input())),
                    Deadline.NEVER);
            return new TcpChannel(peer.socket(), peer.input(), timeout);
        } catch (IOException e) {
            throw cannotAccept(e);
        }
    }

    /** Returns the next connection that proves the token, in blocking mode. Until then it has had only random bytes. */
    public SocketChannel accept(Token token, Deadline deadline) {
        try {
            SocketChannel socket = await(
                            Token::challenge, Token.PROOF_BYTES, visitor -> admits(visitor, token), deadline)
                    .socket();
            // Until its key is gone, closing the socket would not end the connection.
            selector.selectNow();
            socket.configureBlocking(true);
            return socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        } catch (IOException e) {
            throw cannotAccept(e);
        }
    }

    private static boolean admits(Visitor visitor, Token token) {
        return token.acknowledge(contents(visitor.question()), contents(visitor.input()))
                .filter(reply -> tell(visitor.socket(), reply))
                .isPresent();
    }

    private static byte[] contents(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.limit()];
        buffer.get(0, bytes);
        return bytes;
    }

    private static RunException cannotAccept(IOException e) {
        return new RunException("cannot accept a connection (" + e.getMessage() + ")", e);
    }

    private Visitor await(Supplier<byte[]> questions, int answerBytes, Predicate<Visitor> isValid, Deadline deadline)
            throws IOException {
        while (!Thread.currentThread().isInterrupted()) {
            if (deadline.hasPassed()) {
                throw new PeerLostException("the peer made no TCP connection within " + deadline);
            }
            selector.selectedKeys().clear();
            selector.select(Math.max(1, deadline.remainingMillis()));
            for (SelectionKey key : selector.selectedKeys()) {
                if (!(key.attachment() instanceof Visitor visitor)) {
                    ask(questions, answerBytes);
                } else if (hasAnswered(visitor, isValid)) {
                    key.cancel();
                    return visitor;
                }
            }
        }
        throw new RunException("interrupted while waiting for a client");
    }

    private void ask(Supplier<byte[]> questions, int answerBytes) throws IOException {
        SocketChannel socket = server.accept();
        if (socket == null) {
            return;
        }
        strangers.add(socket);
        Visitor visitor = new Visitor(
                socket,
                ByteBuffer.wrap(questions.get()),
                ByteBuffer.allocate(ControlChannel.MAX_MESSAGE_BYTES).limit(answerBytes));
        socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, visitor);
        tell(socket, contents(visitor.question()));
        if (strangers.size() > MAX_STRANGERS) {
            strangers.remove().close();
        }
    }

    private static boolean tell(SocketChannel socket, byte[] bytes) {
        try {
            return socket.write(ByteBuffer.wrap(bytes)) == bytes.length;
        } catch (IOException e) {
            return false;
        }
    }

    private boolean hasAnswered(Visitor visitor, Predicate<Visitor> isValid) throws IOException {
        boolean ended;
        try {
            ended = visitor.socket().read(visitor.input()) < 0;
        } catch (IOException e) {
            ended = true;
        }
        boolean complete = !visitor.input().hasRemaining();
        if (!ended && !complete) {
            return false;
        }
        strangers.remove(visitor.socket());
        if (complete && isValid.test(visitor)) {
            visitor.input().limit(visitor.input().capacity());
            return true;
        }
        visitor.socket().close();
        return false;
    }

    @Override
    public void close() {
        try (server;
                selector) {
            while (!strangers.isEmpty()) {
                strangers.remove().close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
