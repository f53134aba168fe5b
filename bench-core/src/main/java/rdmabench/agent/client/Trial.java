package rdmabench.agent.client;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import rdmabench.agent.protocol.AgentException;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.Command;
import rdmabench.agent.protocol.Limits;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.control.Token;
import rdmabench.model.TestFailure;
import rdmabench.os.CloseStack;
import rdmabench.os.Deadline;
import rdmabench.os.Resource;
import rdmabench.result.Throughput;
import rdmabench.spec.Operation;
import rdmabench.spec.Placement;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;

/**
 * One test between two agents' ports, connected and ready for runs. Trials may share a port, and may run at the same
 * time. A failure of the link is a {@link TrialException}, and any other an {@link AgentException}; after either, close it.
 */
public final class Trial implements Resource {
    private static final AtomicLong NUMBERS = new AtomicLong();
    /** End {@code b} takes the next number, as one agent may hold both ends. */
    private final long number = NUMBERS.addAndGet(2);

    private final Link link;
    private final TestPlan plan;
    private final LongConsumer standstills;
    /** The ends that run a loop. The target of a write or a read does not. */
    private final List<Link.End> active;

    private List<CompletableFuture<Answer.Outcome>> running = List.of();
    private CompletableFuture<?> runEnded = new CompletableFuture<>();
    private long standstillNanos;
    private Duration longestRun = Duration.ZERO;

    private Trial(Link link, TestPlan plan, LongConsumer standstills) {
        this.standstills = standstills;
        this.link = link;
        this.plan = plan;
        this.active = plan.workload().isPassive(Role.RESPONDER) ? List.of(link.a()) : link.ends();
    }

    /** The link's end {@code a} posts the requests. */
    public static Trial open(Link link, TestPlan plan) {
        return open(link, plan, _ -> {});
    }

    /** {@code standstills} gets the {@link #standstillNanos} of each run. */
    public static Trial open(Link link, TestPlan plan, LongConsumer standstills) {
        try (CloseStack onFailure = new CloseStack()) {
            Trial trial = onFailure.push(new Trial(link, plan, standstills));
            trial.connect();
            onFailure.transfer();
            return trial;
        }
    }

    public TestPlan plan() {
        return plan;
    }

    private void connect() {
        String secret = Token.randomText();
        List<Answer.Opened> ends = askAll(
                TestFailure.Stage.SET_UP,
                link.ends(),
                Answer.Opened.class,
                side -> new Command.Open(
                        number + side,
                        plan,
                        role(side),
                        link.attachment(link.ends().get(side)),
                        sharesHost() ? Placement.Share.ofOneHost(role(side)) : Placement.Share.ALL,
                        secret));
        if (link.throughCm()) {
            int port = ends.getLast().servicePort();
            ends = askAll(
                    TestFailure.Stage.CONNECTING,
                    link.ends(),
                    Answer.Opened.class,
                    side -> new Command.Connect(
                            number + side, link.b().ipAddress().orElseThrow(), port));
        }
        List<Answer.Opened> peers = ends.reversed();
        askAll(
                TestFailure.Stage.CONNECTING,
                link.ends(),
                Answer.Done.class,
                side -> new Command.SetPeerAddresses(
                        number + side, peers.get(side).addresses()));
    }

    private static Role role(int side) {
        return side == 0 ? Role.INITIATOR : Role.RESPONDER;
    }

    private boolean sharesHost() {
        return active.size() > 1
                && link.a()
                        .info()
                        .inventory()
                        .hostname()
                        .equals(link.b().info().inventory().hostname());
    }

    /** Prepares a run without starting it. To run several trials together, arm them all and then start them. */
    public void arm(int sizeBytes, RunLength length) {
        longestRun = Limits.longestRun(length, link.a().agent().timeout());
        askAll(
                TestFailure.Stage.SET_UP,
                active,
                Answer.Done.class,
                side -> new Command.Arm(number + side, sizeBytes, length));
    }

    /** Returns at once. An endless run goes on until the trial is closed. */
    public void start() {
        running = ask(active, Answer.Outcome.class, side -> new Command.Start(number + side));
        runEnded = settled(running);
    }

    /** Waits for the run. The first outcome is {@code a}'s, and {@code b}'s follows unless it is passive. */
    public List<Answer.Outcome> finish() {
        List<Answer.Outcome> outcomes = awaitAll(TestFailure.Stage.TRANSFER, active, running, longestRun);
        LongSummaryStatistics each =
                outcomes.stream().mapToLong(Answer.Outcome::standstillNanos).summaryStatistics();
        // In these tests an end also stops when its peer's thread has no CPU. So only a stall at both ends counts.
        standstillNanos =
                plan.workload().usesReceives() || plan.workload().isPingPong() ? each.getMin() : each.getMax();
        standstills.accept(standstillNanos);
        return outcomes;
    }

    /** The longest time in the last run in which our threads ran and nothing completed. */
    public long standstillNanos() {
        return standstillNanos;
    }

    /** Waits until the run has ended or failed, an agent is lost, or the deadline passes. Returns whether it has ended. */
    public boolean hasEnded(Deadline deadline) {
        return Agent.awaitEnd(runEnded, deadline);
    }

    /** What each end that takes part in an endless run has done since the last sample, {@code a} first. */
    public List<Answer.Progress> sample() {
        return askAll(
                TestFailure.Stage.TRANSFER, active, Answer.Progress.class, side -> new Command.Sample(number + side));
    }

    public List<Answer.Outcome> run(int sizeBytes, RunLength length) {
        arm(sizeBytes, length);
        start();
        return finish();
    }

    /** TCP from {@code a} to {@code b}. The link's ends must have IP addresses. */
    public static Throughput measureTcp(Link link, int streams, Duration length) {
        TestPlan unused = TestPlan.latency(Operation.SEND, 1, new RunLength.Timed(length, Duration.ZERO));
        try (Trial trial = new Trial(link, unused, _ -> {})) {
            String secret = Token.randomText();
            Command listen = new Command.TcpListen(trial.number + 1, link.attachment(link.b()), streams, secret);
            int port = trial.askAll(TestFailure.Stage.SET_UP, List.of(link.b()), Answer.Opened.class, _ -> listen)
                    .getFirst()
                    .servicePort();
            Command send = new Command.TcpSend(
                    trial.number,
                    link.attachment(link.a()),
                    streams,
                    secret,
                    link.b().ipAddress().orElseThrow(),
                    port,
                    length);
            return trial.askAll(TestFailure.Stage.TRANSFER, List.of(link.a()), Answer.Outcome.class, _ -> send)
                    .getFirst()
                    .sent()
                    .orElseThrow();
        }
    }

    private <T extends Answer> List<T> askAll(
            TestFailure.Stage stage, List<Link.End> ends, Class<T> expected, IntFunction<Command> command) {
        return awaitAll(stage, ends, ask(ends, expected, command), Duration.ZERO);
    }

    /** The far end is asked first, because its command takes longer to arrive. */
    private static <T extends Answer> List<CompletableFuture<T>> ask(
            List<Link.End> ends, Class<T> expected, IntFunction<Command> command) {
        List<CompletableFuture<T>> answers = new ArrayList<>();
        for (int side = ends.size() - 1; side >= 0; side--) {
            answers.addFirst(ends.get(side).agent().ask(command.apply(side), expected));
        }
        return answers;
    }

    private <T> List<T> awaitAll(
            TestFailure.Stage stage, List<Link.End> ends, List<CompletableFuture<T>> answers, Duration extra) {
        Agent.awaitEnd(
                settled(answers), Deadline.after(link.a().agent().patience().plus(extra)));
        requireAgents();
        for (int side = 0; side < ends.size(); side++) {
            if (answers.get(side).state() == Future.State.FAILED
                    && answers.get(side).exceptionNow() instanceof AgentException e) {
                throw e.kind().concernsTheLink() ? confirmed(new TrialException(stage, link, ends.get(side), e)) : e;
            }
        }
        List<T> results = new ArrayList<>();
        for (Link.End end : ends) {
            results.add(end.agent().result(answers.get(results.size())));
        }
        return results;
    }

    /** Completes when all have succeeded, or at once when one fails or an agent is lost. */
    private <T> CompletableFuture<Boolean> settled(List<CompletableFuture<T>> answers) {
        CompletableFuture<Object> all = CompletableFuture.allOf(answers.toArray(CompletableFuture[]::new))
                .thenApply(_ -> true);
        List<CompletableFuture<?>> causes = new ArrayList<>(
                List.of(all, link.a().agent().loss(), link.b().agent().loss()));
        answers.forEach(answer -> causes.add(answer.thenCompose(_ -> all)));
        return CompletableFuture.anyOf(causes.toArray(CompletableFuture[]::new)).handle((_, _) -> true);
    }

    /** A peer that dies makes the other end's requests fail, which must not be blamed on the link. */
    private TrialException confirmed(TrialException failure) {
        close();
        requireAgents();
        return failure;
    }

    private void requireAgents() {
        for (Link.End end : link.ends()) {
            if (end.agent().loss().isDone()) {
                throw end.agent().loss().join();
            }
        }
    }

    /** Returns when both ends have released everything, so that the next test has the ports to itself. */
    @Override
    public void close() {
        List<CompletableFuture<Answer>> answers =
                ask(link.ends(), Answer.class, side -> new Command.Close(number + side));
        if (!Thread.currentThread().isInterrupted()) {
            settled(answers)
                    .completeOnTimeout(false, link.a().agent().patience().toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        }
    }
}
