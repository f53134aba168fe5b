package rdmabench.control;

import static rdmabench.spec.InvalidSpecException.require;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import rdmabench.os.Deadline;
import rdmabench.os.Resource;

/**
 * Lines of text in both directions, over a socket or standard streams. Any thread may send, and never blocks. Each end
 * sends an empty line as a heartbeat, so that the other can tell a long test from a frozen peer or a cut cable.
 */
public final class LineChannel implements Resource {
    public static final String CLOSED = "closed the control connection: it was stopped or killed";

    private static final Duration BEAT = Duration.ofMillis(250);
    private static final int MAX_UNSENT_LINES = 4096;
    private static final int MAX_LINES_A_WRITE = 16;
    private static final int CHUNK_BYTES = 8192;
    private static final ScheduledThreadPoolExecutor CLOCK = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().name("rdmabench-heartbeat").daemon().factory());

    private final InputStream in;
    private final OutputStream out;
    private final Closeable transport;
    private final BlockingQueue<String> unsent = new LinkedBlockingQueue<>(MAX_UNSENT_LINES);
    private final CompletableFuture<String> ended = new CompletableFuture<>();
    private final AtomicInteger silentBeats = new AtomicInteger();
    private volatile Duration patience;

    /** Closing {@code transport} must end any read or write that is under way. */
    public LineChannel(InputStream in, OutputStream out, Closeable transport, Duration patience) {
        this.in = in;
        this.out = out;
        this.transport = transport;
        this.patience = patience;
    }

    public static LineChannel of(SocketChannel socket, Duration patience) {
        return new LineChannel(Channels.newInputStream(socket), Channels.newOutputStream(socket), socket, patience);
    }

    /** Hands each line to {@code receiver}, on a thread of the channel's own. An exception from it ends the channel. */
    public void start(int maxLineBytes, Consumer<String> receiver) {
        Thread writer = Thread.ofPlatform().name("rdmabench-send").daemon().start(this::write);
        Thread.ofPlatform().name("rdmabench-receive").daemon().start(() -> read(maxLineBytes, receiver));
        Future<?> beats = CLOCK.scheduleWithFixedDelay(this::beat, 0, BEAT.toNanos(), TimeUnit.NANOSECONDS);
        whenEnded(_ -> {
            beats.cancel(false);
            writer.interrupt();
            discard(transport);
        });
    }

    /** The text says what the peer did. The caller puts the peer's name before it. */
    public void whenEnded(Consumer<String> action) {
        var _ = ended.thenAccept(action);
    }

    public void setPatience(Duration silence) {
        patience = silence;
    }

    public void send(String line) {
        if (!unsent.offer(line)) {
            ended.complete("does not read its answers");
        }
    }

    /**
     * The peer's silence is counted in heartbeats and not by the clock, so that a pause of this process is not blamed
     * on the peer.
     */
    private void beat() {
        if (BEAT.multipliedBy(silentBeats.incrementAndGet()).compareTo(patience) > 0) {
            ended.complete(
                    "did not answer within " + Deadline.describe(patience) + ": it is frozen, or the link is cut");
        } else if (unsent.isEmpty()) {
            send("");
        }
    }

    private void write() {
        try {
            while (true) {
                List<String> lines = new ArrayList<>(List.of(unsent.take()));
                unsent.drainTo(lines, MAX_LINES_A_WRITE);
                out.write((String.join("\n", lines) + "\n").getBytes(StandardCharsets.UTF_8));
                out.flush();
            }
        } catch (IOException | InterruptedException e) {
            // The reader ends the channel, once it has read the peer's last line.
            unsent.clear();
        }
    }

    private void read(int maxLineBytes, Consumer<String> receiver) {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        byte[] chunk = new byte[CHUNK_BYTES];
        try {
            for (int length = in.read(chunk); length >= 0; length = in.read(chunk)) {
                // While this thread is busy with a line, it cannot hear the peer.
                silentBeats.set(Integer.MIN_VALUE);
                String text = new String(chunk, 0, length, StandardCharsets.ISO_8859_1);
                int start = 0;
                while (start < length && !ended.isDone()) {
                    int newline = text.indexOf('\n', start);
                    int end = newline < 0 ? length : newline;
                    line.write(chunk, start, end - start);
                    require(line.size() <= maxLineBytes, "a message is longer than " + maxLineBytes + " bytes");
                    if (newline >= 0 && line.size() > 0) {
                        receiver.accept(line.toString(StandardCharsets.UTF_8));
                        line.reset();
                    }
                    start = end + 1;
                }
                silentBeats.set(0);
            }
            close();
        } catch (IOException e) {
            close();
        } catch (RuntimeException e) {
            ended.complete("broke the protocol (" + e.getMessage() + ")");
        }
    }

    @Override
    public void close() {
        ended.complete(CLOSED);
    }

    /** Closes a connection without throwing. Returns whether the close succeeded. */
    public static boolean discard(Closeable transport) {
        try {
            transport.close();
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
