package rdmabench.agent.server;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import rdmabench.agent.protocol.AgentException;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.Command;
import rdmabench.agent.protocol.Limits;
import rdmabench.agent.protocol.Protocol;
import rdmabench.control.LineChannel;
import rdmabench.control.TcpListener;
import rdmabench.control.Token;
import rdmabench.model.PortChoice;
import rdmabench.os.Deadline;
import rdmabench.os.Resource;
import rdmabench.os.RunException;
import rdmabench.spec.TestSpec;

/** Offers this host to coordinators: over TCP to those who hold a token, or to one over standard streams. */
public final class AgentServer implements Resource {
    private static final Duration RELEASE_TIME = Duration.ofSeconds(1);

    private final TcpListener listener;
    private final Token token;
    private final PortChoice offered;
    private final PortClaims claims = new PortClaims();
    private final Map<LineChannel, CompletableFuture<Void>> clients = new HashMap<>();

    public AgentServer(InetSocketAddress address, Token token, PortChoice offered) {
        this.listener = TcpListener.bind(address);
        this.token = token;
        this.offered = offered;
        // Loading Jackson takes longer than a test, and the first client should not wait for it.
        Protocol.read(Protocol.write(new Protocol.Request(0, new Command.Close(0))), Protocol.Request.class);
    }

    /** Returns when the coordinator has disconnected or died. */
    public static void serveStreams(InputStream in, OutputStream out, PortChoice offered) {
        // The hello replaces this timeout. It is long because a coordinator may be busy starting hundreds of agents.
        LineChannel channel = new LineChannel(in, out, out, Duration.ofMinutes(1));
        new AgentSession(offered).serve(channel).join();
    }

    public int port() {
        return listener.port();
    }

    /** Serves until this thread is interrupted. {@code log} gets a line as each client comes and goes. */
    public void run(Consumer<String> log) {
        while (!Thread.currentThread().isInterrupted()) {
            try {
                admit(listener.accept(token, Deadline.NEVER), log);
            } catch (RunException e) {
                if (!Thread.currentThread().isInterrupted()) {
                    // The process may be out of file descriptors for a moment, so wait and retry.
                    log.accept(String.valueOf(e.getMessage()));
                    Deadline.after(RELEASE_TIME).await();
                }
            }
        }
    }

    private void admit(SocketChannel socket, Consumer<String> log) {
        String client = "client " + socket.socket().getInetAddress().getHostAddress();
        LineChannel channel = LineChannel.of(socket, TestSpec.DEFAULT_TIMEOUT);
        clients.values().removeIf(CompletableFuture::isDone);
        if (clients.size() >= Limits.CLIENTS) {
            log.accept(client + " was refused: there are " + Limits.CLIENTS + " already");
            refuse(socket);
            return;
        }
        log.accept(client + " connected");
        channel.whenEnded(
                what -> log.accept(client + " left" + (what.equals(LineChannel.CLOSED) ? "" : ": it " + what)));
        clients.put(channel, new AgentSession(claims, offered).serve(channel));
    }

    /** Answers the hello, which is always command 1, without waiting for it. */
    private static void refuse(SocketChannel socket) {
        Answer busy = new Answer.Failed(
                AgentException.Kind.BUSY,
                "the server is busy: it takes at most " + Limits.CLIENTS + " clients at once");
        try (socket) {
            socket.write(StandardCharsets.UTF_8.encode(Protocol.write(new Protocol.Reply(1, busy)) + "\n"));
        } catch (IOException e) {
            LineChannel.discard(socket);
        }
    }

    @Override
    public void close() {
        listener.close();
        clients.keySet().forEach(LineChannel::close);
        AgentSession.awaitRelease(CompletableFuture.allOf(clients.values().toArray(CompletableFuture[]::new)));
    }
}
