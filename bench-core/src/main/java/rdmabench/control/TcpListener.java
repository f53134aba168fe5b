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
    private static final int MAX_UNVERIFIED = 64;

    private final ServerSocketChannel server;
    private final Selector selector;
    private final Deque<SocketChannel> unverified = new ArrayDeque<>();

    /** A connection that is not yet verified, with the challenge sent to it and its answer so far. */
    private record Candidate(SocketChannel socket, ByteBuffer question, ByteBuffer input) {}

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
                    .bind(address, 4 * MAX_UNVERIFIED)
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
            Candidate peer = await(
                    () -> new byte[0],
                    greetingBytes,
                    candidate -> isValid.test(contents(candidate.input())),
                    Deadline.NEVER);
            return new TcpChannel(peer.socket(), peer.input(), timeout);
        } catch (IOException e) {
            throw cannotAccept(e);
        }
    }

    /**
     * Returns the next connection that proves the token, in blocking mode. An unverified connection is sent only random
     * bytes.
     */
    public SocketChannel accept(Token token, Deadline deadline) {
        try {
            SocketChannel socket = await(
                            Token::challenge, Token.PROOF_BYTES, candidate -> admits(candidate, token), deadline)
                    .socket();
            // Remove the cancelled selection key now. Otherwise closing the socket would not end the connection.
            selector.selectNow();
            socket.configureBlocking(true);
            return socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        } catch (IOException e) {
            throw cannotAccept(e);
        }
    }

    private static boolean admits(Candidate candidate, Token token) {
        return token.acknowledge(contents(candidate.question()), contents(candidate.input()))
                .filter(reply -> tell(candidate.socket(), reply))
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

    private Candidate await(
            Supplier<byte[]> questions, int answerBytes, Predicate<Candidate> isValid, Deadline deadline)
            throws IOException {
        while (!Thread.currentThread().isInterrupted()) {
            if (deadline.hasPassed()) {
                throw new PeerLostException("the peer made no TCP connection within " + deadline);
            }
            selector.selectedKeys().clear();
            selector.select(Math.max(1, deadline.remainingMillis()));
            for (SelectionKey key : selector.selectedKeys()) {
                if (!(key.attachment() instanceof Candidate candidate)) {
                    ask(questions, answerBytes);
                } else if (hasAnswered(candidate, isValid)) {
                    key.cancel();
                    return candidate;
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
        unverified.add(socket);
        Candidate candidate = new Candidate(
                socket,
                ByteBuffer.wrap(questions.get()),
                ByteBuffer.allocate(ControlChannel.MAX_MESSAGE_BYTES).limit(answerBytes));
        socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, candidate);
        tell(socket, contents(candidate.question()));
        if (unverified.size() > MAX_UNVERIFIED) {
            unverified.remove().close();
        }
    }

    private static boolean tell(SocketChannel socket, byte[] bytes) {
        try {
            return socket.write(ByteBuffer.wrap(bytes)) == bytes.length;
        } catch (IOException e) {
            return false;
        }
    }

    private boolean hasAnswered(Candidate candidate, Predicate<Candidate> isValid) throws IOException {
        boolean ended;
        try {
            ended = candidate.socket().read(candidate.input()) < 0;
        } catch (IOException e) {
            ended = true;
        }
        boolean complete = !candidate.input().hasRemaining();
        if (!ended && !complete) {
            return false;
        }
        unverified.remove(candidate.socket());
        if (complete && isValid.test(candidate)) {
            candidate.input().limit(candidate.input().capacity());
            return true;
        }
        candidate.socket().close();
        return false;
    }

    @Override
    public void close() {
        try (server;
                selector) {
            while (!unverified.isEmpty()) {
                unverified.remove().close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
