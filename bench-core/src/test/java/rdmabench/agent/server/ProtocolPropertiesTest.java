package rdmabench.agent.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;
import net.jqwik.api.constraints.IntRange;
import rdmabench.agent.protocol.Addresses;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.Attachment;
import rdmabench.agent.protocol.Command;
import rdmabench.agent.protocol.Protocol;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.control.LineChannel;
import rdmabench.endpoint.QpAddress;
import rdmabench.model.PortChoice;
import rdmabench.model.TrafficClass;
import rdmabench.os.RunException;
import rdmabench.spec.Gid;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.Placement;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;

/** The agent protocol, for any command in any order and any damage to a line. */
class ProtocolPropertiesTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Command HELLO = new Command.Hello(Protocol.VERSION, PATIENCE);

    /** Mostly a value that works, so that the later steps are reached too. */
    private static Arbitrary<Integer> mostly(int usual) {
        return Arbitraries.integers()
                .between(0, 11)
                .flatMap(draw -> draw < 11
                        ? Arbitraries.just(usual)
                        : Arbitraries.of(0, -1, 70_000_000, Integer.MAX_VALUE, Integer.MIN_VALUE));
    }

    private static Arbitrary<RunLength> lengths() {
        return Arbitraries.of(
                new RunLength.Counted(4),
                TestPlan.LONGEST_COUNT,
                new RunLength.Timed(Duration.ofMillis(5), Duration.ZERO),
                new RunLength.Timed(Duration.ofSeconds(Long.MAX_VALUE), Duration.ZERO),
                new RunLength.Endless(Duration.ofNanos(1)),
                new RunLength.Endless(Duration.ofMillis(10)));
    }

    private static Arbitrary<TestPlan> plans() {
        return Combinators.combine(
                        Arbitraries.of(Operation.class),
                        Arbitraries.of(Metric.class),
                        mostly(8),
                        lengths(),
                        Combinators.combine(mostly(1), mostly(1), mostly(4)).as(TestPlan.Queues::new),
                        Arbitraries.of(TestPlan.Trait.class).set().ofMaxSize(2),
                        Arbitraries.just(MemorySpec.DEFAULT.location()))
                .as(TestPlan::new);
    }

    /** No address in these is one, so nothing is dialled and nothing listens. */
    private static Arbitrary<Attachment> attachments() {
        return Combinators.combine(mostly(1), mostly(0), mostly(4096), mostly(0))
                .as((port, partition, mtu, cm) -> new Attachment(
                        "ideal0",
                        port,
                        OptionalInt.empty(),
                        partition,
                        TrafficClass.DEFAULT,
                        mtu,
                        Optional.of("no address"),
                        cm != 0,
                        false));
    }

    @Provide
    Arbitrary<Command> commands() {
        String secret = "0".repeat(32);
        Arbitrary<Long> tests = Arbitraries.of(1L, 2L);
        Arbitrary<QpAddress> nobody = mostly(1).map(reads -> new QpAddress(1, reads, 0xfffffe, 0, 0, 0, Gid.ZERO, 0));
        return Arbitraries.oneOf(
                Combinators.combine(
                                mostly(Protocol.VERSION), Arbitraries.longs().map(Duration::ofSeconds))
                        .as(Command.Hello::new),
                Combinators.combine(Arbitraries.strings().ofMaxLength(20), mostly(1))
                        .as(Command.Observe::new),
                Combinators.combine(
                                tests,
                                plans(),
                                Arbitraries.of(Role.class),
                                attachments(),
                                Arbitraries.of(Placement.Share.class),
                                Arbitraries.just(secret))
                        .as(Command.Open::new),
                Combinators.combine(tests, plans(), Arbitraries.of(Role.class), attachments())
                        .as((test, plan, role, at) ->
                                new Command.Open(test, plan, role, at, Placement.Share.ALL, secret)),
                Combinators.combine(tests, Arbitraries.just("no address"), mostly(1))
                        .as(Command.Connect::new),
                Combinators.combine(tests, nobody.list().ofMaxSize(2).map(Addresses::encode))
                        .as(Command.SetPeerAddresses::new),
                Combinators.combine(tests, mostly(8), lengths()).as(Command.Arm::new),
                tests.map(Command.Start::new),
                tests.map(Command.Sample::new),
                tests.map(Command.Close::new),
                Combinators.combine(tests, attachments(), mostly(1), Arbitraries.just(secret))
                        .as(Command.TcpListen::new));
    }

    @Provide
    Arbitrary<List<Command>> conversations() {
        return commands().list().ofMaxSize(20);
    }

    @Property(seed = "1", tries = 300)
    void aCommandSurvivesTheWireOnOneLine(@ForAll long number, @ForAll("commands") Command command) {
        Protocol.Request request = new Protocol.Request(number, command);
        String line = Protocol.write(request);
        assertThat(line).startsWith("{\"number\"").doesNotContain("\n");
        assertThat(Protocol.read(line, Protocol.Request.class)).isEqualTo(request);
    }

    @Property(seed = "2", tries = 1000)
    void aDamagedLineIsRefusedOrIsAWholeCommand(
            @ForAll("commands") Command command,
            @ForAll @IntRange(max = 1000) int pick,
            @ForAll("damage") String damage) {
        String line = Protocol.write(new Protocol.Request(1, command));
        List<MatchResult> tokens = Pattern.compile("\"[^\"]*\"|[\\w.-]+|\\{[^{}]*}|.")
                .matcher(line)
                .results()
                .toList();
        MatchResult token = tokens.get(pick % tokens.size());
        Protocol.Request read;
        try {
            read = Protocol.read(
                    line.substring(0, token.start()) + damage + line.substring(token.end()), Protocol.Request.class);
        } catch (RunException e) {
            assertThat(e).hasMessageContaining("a message");
            return;
        }
        assertThat(read.toString()).doesNotContain("=null,", "=null]", "[null");
    }

    @Provide
    Arbitrary<String> damage() {
        return Arbitraries.of(
                "",
                "null",
                "[]",
                "[null]",
                "{}",
                "-1",
                "1e999",
                "\"\"",
                "\"Close\"",
                "\"java.io.File\"",
                "[".repeat(5000),
                "9".repeat(5000));
    }

    @Property(seed = "3", tries = 100)
    void linesArriveWholeHoweverTheyAreCut(@ForAll List<String> texts, @ForAll @IntRange(min = 1, max = 9) int cut)
            throws Exception {
        List<String> lines = texts.stream()
                .map(text -> "é" + text.replaceAll("[\n\\p{Cs}]", ""))
                .toList();
        InputStream in =
                new ByteArrayInputStream(("\n" + String.join("\n\n", lines) + "\n").getBytes(StandardCharsets.UTF_8)) {
                    @Override
                    public int read(byte[] into, int offset, int length) {
                        return super.read(into, offset, Math.min(length, cut));
                    }
                };
        List<String> received = new ArrayList<>();
        CompletableFuture<String> ended = new CompletableFuture<>();
        LineChannel channel = new LineChannel(in, OutputStream.nullOutputStream(), in, PATIENCE);
        channel.whenEnded(ended::complete);
        channel.start(1 << 20, received::add);
        assertThat(ended.get()).isEqualTo(LineChannel.CLOSED);
        assertThat(received).isEqualTo(lines);
    }

    @Property(seed = "4", tries = 200)
    @Tag("ideal")
    void everyCommandGetsAProperAnswerAndThePortComesBack(@ForAll("conversations") List<Command> commands)
            throws Exception {
        PortClaims claims = new PortClaims();
        AgentSession session = new AgentSession(claims, PortChoice.ANY);
        assertThat(session.execute(HELLO).get()).isInstanceOf(Answer.Welcome.class);
        for (Command command : commands) {
            Answer answer = session.execute(command).get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            assertThat(Protocol.read(Protocol.write(new Protocol.Reply(1, answer)), Protocol.Reply.class)
                            .answer())
                    .isEqualTo(answer);
            assertThat(answer.toString()).doesNotContain("internal error");
        }
        session.close();
        session.released().get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        claims.claim("ideal0:1").close();
    }
}
