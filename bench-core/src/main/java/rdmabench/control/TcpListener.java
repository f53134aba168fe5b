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
import rdmabench.os.CloseStack;
import rdmabench.os.Resource;
import rdmabench.os.RunException;

/** Waits for one peer. Port scans, stray requests and silent connections neither use it up nor block it. */
public final class TcpListener implements Resource {
    private static final int MAX_STRANGERS = 64;

    private final ServerSocketChannel server;
    private final Deque<SocketChannel> strangers = new ArrayDeque<>();

    private TcpListener(ServerSocketChannel server) {
        this.server = server;
    }

    public static TcpListener bind(InetSocketAddress address) {
        try (CloseStack owned = new CloseStack()) {
            TcpListener listener = owned.push(new TcpListener(ServerSocketChannel.open(TcpChannel.familyOf(address))));
            listener.server
                    .setOption(StandardSocketOptions.SO_REUSEADDR, true)
                    .bind(address)
                    .configureBlocking(false);
            owned.transfer();
            return listener;
        } catch (IOException e) {
            throw new RunException(
                    "Couldn't listen to port " + address.getPort() + " on " + address.getHostString() + " ("
                            + e.getMessage() + ")",
                    e);
        }
    }

    /** Returns the first connection that opens with a valid greeting, which is left for the caller to receive. */
    public TcpChannel accept(int greetingBytes, Predicate<byte[]> isValid, Duration timeout) {
        try (Selector selector = Selector.open()) {
            server.register(selector, SelectionKey.OP_ACCEPT);
            while (!Thread.currentThread().isInterrupted()) {
                selector.select();
                for (SelectionKey key : selector.selectedKeys()) {
                    if (!(key.channel() instanceof SocketChannel socket)) {
                        admit(selector);
                    } else if (hasGreeted(socket, (ByteBuffer) key.attachment(), greetingBytes, isValid)) {
                        strangers.remove(socket);
                        return new TcpChannel(socket, (ByteBuffer) key.attachment(), timeout);
                    }
                }
                selector.selectedKeys().clear();
            }
            throw new RunException("interrupted while waiting for a client");
        } catch (IOException e) {
            throw new RunException("cannot accept a connection (" + e.getMessage() + ")", e);
        }
    }

    private void admit(Selector selector) throws IOException {
        SocketChannel socket = server.accept();
        if (socket == null) {
            return;
        }
        strangers.add(socket);
        socket.configureBlocking(false)
                .register(selector, SelectionKey.OP_READ, ByteBuffer.allocate(ControlChannel.MAX_MESSAGE_BYTES));
        if (strangers.size() > MAX_STRANGERS) {
            strangers.remove().close();
        }
    }

    private boolean hasGreeted(SocketChannel socket, ByteBuffer input, int greetingBytes, Predicate<byte[]> isValid)
            throws IOException {
        boolean ended;
        try {
            ended = socket.read(input) < 0;
        } catch (IOException e) {
            ended = true;
        }
        boolean complete = input.position() >= greetingBytes;
        byte[] greeting = new byte[greetingBytes];
        input.get(0, greeting);
        if (complete && isValid.test(greeting)) {
            return true;
        }
        if (ended || complete) {
            strangers.remove(socket);
            socket.close();
        }
        return false;
    }

    @Override
    public void close() {
        try (server) {
            while (!strangers.isEmpty()) {
                strangers.remove().close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
