package rdmabench.agent.client;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import rdmabench.agent.protocol.AgentException;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.Command;
import rdmabench.agent.protocol.Limits;
import rdmabench.agent.protocol.Protocol;
import rdmabench.agent.server.AgentSession;
import rdmabench.control.LineChannel;
import rdmabench.control.Token;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortChoice;
import rdmabench.os.Deadline;
import rdmabench.os.Resource;
import rdmabench.os.RunException;

/**
 * A coordinator's handle on one host. Any number of threads may use it at once. Its methods throw an
 * {@link AgentException} that names the host. The far end stops its tests and gives its ports back when this is closed
 * or the coordinator dies.
 */
public final class Agent implements Resource {
    private final String host;
    private final Duration timeout;
    private final AtomicLong numbers = new AtomicLong();
    private final Map<Long, CompletableFuture<Answer>> unanswered = new ConcurrentHashMap<>();
    private final CompletableFuture<AgentException> lost = new CompletableFuture<>();
    private final Consumer<Protocol.Request> sender;
    private final Resource connection;
    private final CompletableFuture<Answer.Welcome> welcome;

    private Agent(String host, Duration timeout, AgentSession session) {
        this.host = host;
        this.timeout = timeout;
        sender = request -> {
            var _ = session.execute(request.command())
                    .thenAccept(answer -> deliver(new Protocol.Reply(request.number(), answer)));
        };
        connection = () -> {
            session.close();
            AgentSession.awaitRelease(session.released());
        };
        welcome = ask(new Command.Hello(Protocol.VERSION, timeout), Answer.Welcome.class);
    }

    /** {@code explanation} gives extra text for the error when the channel ends, such as ssh's standard error. */
    public Agent(String host, Duration timeout, LineChannel channel, Supplier<CompletableFuture<String>> explanation) {
        this.host = host;
        this.timeout = timeout;
        sender = request -> channel.send(Protocol.write(request));
        connection = channel;
        channel.whenEnded(what -> {
            var _ = explanation.get().thenAccept(more -> lose(what + more));
        });
        // Expect the answer before the channel starts, so that it cannot be missed. Send the hello afterwards, so that
        // heartbeats already flow while Jackson loads.
        long hello = numbers.incrementAndGet();
        welcome = expect(hello, Answer.Welcome.class);
        channel.start(Limits.ANSWER_BYTES, line -> {
            // A login shell may print something before it starts the agent.
            if (welcome.isDone() || line.startsWith("{\"number\"")) {
                deliver(Protocol.read(line, Protocol.Reply.class));
            }
        });
        sender.accept(new Protocol.Request(hello, new Command.Hello(Protocol.VERSION, timeout)));
    }

    /** This host, in this process. */
    public static Agent local(String host, Duration timeout) {
        return new Agent(host, timeout, new AgentSession(PortChoice.ANY));
    }

    /** A host where {@code rdmabench serve} runs, or starts within the timeout. {@code host} is its name in reports. */
    public static Agent connect(String host, InetSocketAddress server, Token token, Duration timeout) {
        if (server.isUnresolved()) {
            throw new AgentException(host, AgentException.Kind.LOST, "cannot find the address of " + host);
        }
        try {
            LineChannel channel = LineChannel.of(token.connect(server, Optional.empty(), timeout), timeout);
            return new Agent(host, timeout, channel, () -> CompletableFuture.completedFuture(""));
        } catch (RunException e) {
            throw new AgentException(host, AgentException.Kind.LOST, String.valueOf(e.getMessage()));
        }
    }

    /** The host's name, as the user gave it. */
    public String host() {
        return host;
    }

    public Duration timeout() {
        return timeout;
    }

    /**
     * The inventory that the agent sent when it connected. The first call waits for it, so start all agents before
     * asking any.
     */
    public Inventory inventory() {
        return welcome().inventory();
    }

    Answer.Welcome welcome() {
        return await(welcome);
    }

    /** Reads a port's counters, and its events since the last time. The first time reserves the port. */
    public Answer.Observation observe(LinkEnd end) {
        return await(ask(new Command.Observe(end.adapter().name(), end.port().number()), Answer.Observation.class));
    }

    /** Completes when the agent is gone, frozen or closed. */
    public CompletableFuture<AgentException> loss() {
        return lost;
    }

    /** How long to wait for an answer. An agent ends each step within the timeout, so twice that means that it hangs. */
    Duration patience() {
        return timeout.multipliedBy(2);
    }

    <T extends Answer> CompletableFuture<T> ask(Command command, Class<T> expected) {
        long number = numbers.incrementAndGet();
        CompletableFuture<T> answer = expect(number, expected);
        if (!lost.isDone()) {
            sender.accept(new Protocol.Request(number, command));
        }
        return answer;
    }

    private <T extends Answer> CompletableFuture<T> expect(long number, Class<T> expected) {
        CompletableFuture<Answer> reply = new CompletableFuture<>();
        unanswered.put(number, reply);
        if (lost.isDone()) {
            failUnanswered();
        }
        return reply.thenApply(answer -> {
            if (answer instanceof Answer.Failed failed) {
                throw new AgentException(host, failed);
            }
            if (!expected.isInstance(answer)) {
                throw lose("broke the protocol");
            }
            return expected.cast(answer);
        });
    }

    private void deliver(Protocol.Reply reply) {
        CompletableFuture<Answer> asked = unanswered.remove(reply.number());
        if (asked != null) {
            asked.complete(reply.answer());
        }
    }

    private AgentException lose(String what) {
        lost.complete(new AgentException(host, AgentException.Kind.LOST, host + " " + what));
        failUnanswered();
        return lost.join();
    }

    private void failUnanswered() {
        unanswered.values().removeIf(asked -> asked.completeExceptionally(lost.join()));
    }

    private <T> T await(CompletableFuture<T> answer) {
        awaitEnd(answer, Deadline.after(patience()));
        return result(answer);
    }

    /** Returns an answer that should have arrived by now. If it has not, the agent counts as lost. */
    <T> T result(CompletableFuture<T> answer) {
        if (!answer.isDone()) {
            throw lose("hangs: it left a command unanswered");
        }
        if (answer.isCompletedExceptionally()) {
            throw (RuntimeException) answer.exceptionNow();
        }
        return answer.resultNow();
    }

    /** Returns whether the work succeeded or failed before the deadline. */
    static boolean awaitEnd(CompletableFuture<?> work, Deadline deadline) {
        try {
            work.get(deadline.remainingMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (ExecutionException | TimeoutException e) {
            return work.isDone();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Interrupted();
        }
    }

    /** The coordinator's thread was interrupted, which is how a run is ended early. The thread stays interrupted. */
    public static final class Interrupted extends RunException {
        public Interrupted() {
            super("interrupted");
        }
    }

    @Override
    public void close() {
        lose("was closed");
        connection.close();
    }
}
