package rdmabench.agent.server;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import rdmabench.agent.protocol.Addresses;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.Attachment;
import rdmabench.agent.protocol.Command;
import rdmabench.control.LineChannel;
import rdmabench.control.TcpListener;
import rdmabench.control.Token;
import rdmabench.os.Deadline;
import rdmabench.os.RunException;
import rdmabench.result.Throughput;

/** The two ends of a TCP bandwidth test, with a thread for each stream. */
final class TcpEnd {
    static final int BLOCK_BYTES = 256 << 10;

    /** Moves one stream's data, and returns how many blocks it sent. */
    private interface Pump {
        long run(SocketChannel socket, ByteBuffer block) throws IOException;
    }

    private TcpEnd() {}

    static CompletableFuture<Answer> listen(Job job, Command.TcpListen order, Duration timeout) {
        return job.submit(() -> {
            Token secret = new Token(order.secret());
            TcpListener listener =
                    job.owned.push(TcpListener.bind(order.attachment().localAddress()));
            job.afterwards(() -> pump(
                    open(job, order.streams(), () -> listener.accept(secret, Deadline.after(timeout))), TcpEnd::drain));
            return new Answer.Opened(Addresses.NONE, listener.port());
        });
    }

    /** The time runs until the receiver has taken everything, so that nothing in a buffer counts as delivered. */
    static CompletableFuture<Answer> send(Job job, Command.TcpSend order, Duration timeout) {
        return job.submit(() -> {
            Token secret = new Token(order.secret());
            InetSocketAddress receiver = Attachment.address(order.receiver(), order.servicePort());
            Optional<InetAddress> source =
                    Optional.of(order.attachment().localAddress().getAddress());
            List<SocketChannel> sockets = open(job, order.streams(), () -> secret.connect(receiver, source, timeout));
            long start = System.nanoTime();
            Deadline end = Deadline.after(order.length());
            long blocks = pump(sockets, (socket, block) -> fill(socket, block, end));
            return Answer.Outcome.of(new Throughput(BLOCK_BYTES, blocks, System.nanoTime() - start, 0, 0));
        });
    }

    private static List<SocketChannel> open(Job job, int streams, Supplier<SocketChannel> connection) {
        List<SocketChannel> sockets = new ArrayList<>();
        while (sockets.size() < streams) {
            SocketChannel socket = connection.get();
            job.owned.defer(() -> LineChannel.discard(socket));
            sockets.add(socket);
        }
        return sockets;
    }

    private static long fill(SocketChannel socket, ByteBuffer block, Deadline end) throws IOException {
        long blocks = 0;
        for (; !end.hasPassed(); blocks++) {
            socket.write(block.clear());
        }
        socket.shutdownOutput().read(block.clear());
        return blocks;
    }

    private static long drain(SocketChannel socket, ByteBuffer block) throws IOException {
        while (socket.read(block) >= 0) {
            block.clear();
        }
        socket.close();
        return 0;
    }

    private static long pump(List<SocketChannel> sockets, Pump pump) {
        List<Callable<Long>> streams = new ArrayList<>();
        for (SocketChannel socket : sockets) {
            streams.add(() -> {
                try (Arena arena = Arena.ofConfined()) {
                    return pump.run(socket, arena.allocate(BLOCK_BYTES).asByteBuffer());
                }
            });
        }
        try (ExecutorService threads =
                Executors.newThreadPerTaskExecutor(Thread.ofPlatform().daemon().factory())) {
            long blocks = 0;
            for (Future<Long> stream : threads.invokeAll(streams)) {
                blocks += stream.get();
            }
            return blocks;
        } catch (ExecutionException | InterruptedException e) {
            throw new RunException("a TCP stream broke (" + e.getMessage() + ")", e);
        }
    }
}
