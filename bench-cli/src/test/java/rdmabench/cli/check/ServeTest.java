package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.agent.client.Agent;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Running;
import rdmabench.control.LineChannel;
import rdmabench.control.Token;
import rdmabench.os.CloseStack;

/** The door of {@code serve}, which needs no device. */
class ServeTest {
    @TempDir
    Path folder;

    private static Served serve() {
        return Served.start(Launch.inProcess("serve"), "127.0.0.1");
    }

    private static Socket dial(Served server) throws IOException {
        Socket socket = new Socket(server.address(), server.port());
        socket.setSoTimeout(60_000);
        return socket;
    }

    @Test
    void itPrintsTheCommandWithATokenOfItsOwnButNeverAGivenOne() {
        try (Running serve = Launch.inProcess("serve --bind 127.0.0.1 --port 0").start();
                Served given = serve()) {
            int port = Served.portOf(serve);
            Matcher command = Pattern.compile(
                            "RDMABENCH_TOKEN=(\\p{XDigit}{32}) rdmabench check 127.0.0.1 --port " + port + "\n")
                    .matcher(serve.output());
            assertThat(command.find()).as(serve.output()).isTrue();
            try (Agent agent = Agent.connect(
                    "a",
                    new InetSocketAddress("127.0.0.1", port),
                    new Token(command.group(1)),
                    Duration.ofMinutes(1))) {
                assertThat(agent.inventory().hostname()).isNotBlank();
            }
            assertThat(given.process().output()).doesNotContain(Served.TOKEN);
        }
    }

    @Test
    void aWrongTokenCannotRun() throws IOException {
        try (Served server = serve()) {
            Path wrong = Files.writeString(folder.resolve("wrong"), "another token");
            Judged.run(Launch.inProcess("check 127.0.0.1").with("--port", server.port(), "--token-file", wrong))
                    .assertCouldNotRun("did not accept the token");
            assertThat(server.process().output()).doesNotContain("connected");
        }
    }

    @Test
    void strangersLearnNothingAndKeepNobodyOut() throws IOException {
        List<Socket> silent = new ArrayList<>();
        try (Served server = serve();
                Socket web = dial(server)) {
            web.getOutputStream()
                    .write("%-60s\r\n\r\n".formatted("GET / HTTP/1.0").getBytes(StandardCharsets.US_ASCII));
            Set<String> challenges = new HashSet<>(
                    List.of(HexFormat.of().formatHex(web.getInputStream().readAllBytes())));
            for (int i = 0; i < 100; i++) {
                dial(server).close();
                silent.add(dial(server));
                challenges.add(HexFormat.of()
                        .formatHex(silent.getLast().getInputStream().readNBytes(32)));
            }
            assertThat(challenges).hasSize(101).allMatch(text -> text.length() == 64);
            assertThat(silent.getFirst().getInputStream().read())
                    .as("the oldest was dropped")
                    .isEqualTo(-1);
            try (Agent agent = server.agent()) {
                assertThat(agent.inventory().hostname()).isNotBlank();
            }
        } finally {
            silent.forEach(LineChannel::discard);
        }
    }

    @Test
    void aServerWithoutTheTokenNeitherSeesItNorPassesForOurs() throws Exception {
        try (ServerSocket impostor = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Running check = Judged.start(Launch.inProcess("check 127.0.0.1")
                        .with("--port", impostor.getLocalPort(), "--token-file", Served.TOKEN_FILE));
                Socket client = impostor.accept()) {
            client.getOutputStream().write(new byte[32]);
            byte[] proof = client.getInputStream().readNBytes(64);
            client.getOutputStream().write(proof, 32, 32);
            assertThat(new String(proof, StandardCharsets.ISO_8859_1)).doesNotContain(Served.TOKEN);
            Judged.of(check.await()).assertCouldNotRun("did not accept the token");
        }
    }

    @Test
    void oneClientTooManyIsToldSo() {
        try (Served server = serve();
                CloseStack agents = new CloseStack()) {
            for (int i = 0; i < rdmabench.agent.protocol.Limits.CLIENTS; i++) {
                agents.push(server.agent()).inventory();
            }
            Judged.run(server.client(Launch.inProcess("check"))).assertCouldNotRun("at most 32 clients");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 1 << 20})
    void aLineThatIsNoCommandEndsOnlyItsOwnSession(int length) throws IOException {
        try (Served server = serve();
                SocketChannel socket = new Token(Served.TOKEN)
                        .connect(server.socketAddress(), Optional.empty(), Duration.ofMinutes(1));
                LineChannel client = LineChannel.of(socket, Duration.ofMinutes(1))) {
            client.start(1000, _ -> {});
            client.send("x".repeat(length));
            server.process().awaitOutput(length > 10 ? "longer than 65536 bytes" : "cannot be read");
            try (Agent agent = server.agent()) {
                assertThat(agent.inventory().hostname()).isNotBlank();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"%s", "%s\r\n", "\uFEFF%s\r\n\r\n", "  %s \n"})
    void aTokenFileIsReadAsPeopleSaveIt(String form) throws IOException {
        Path file = Files.writeString(folder.resolve("token"), form.formatted(Served.TOKEN));
        try (Running serve = Launch.inProcess("serve --bind 127.0.0.1 --port 0 --token-file")
                        .with(file)
                        .start();
                Agent agent = new Served(serve, Served.portOf(serve), "127.0.0.1").agent()) {
            assertThat(agent.inventory().hostname()).isNotBlank();
        }
    }

    @Test
    void aTokenFileThatCannotServeIsNamed() throws IOException {
        Launch serve = Launch.inProcess("serve --bind 127.0.0.1 --port 0 --token-file");
        serve.with(folder.resolve("absent")).run().assertFailed(3, "no such file");
        serve.with(Files.writeString(folder.resolve("empty"), "\n")).run().assertFailed(2, "must hold a token");
        serve.with(Files.writeString(folder.resolve("wide"), "token", StandardCharsets.UTF_16))
                .run()
                .assertFailed(3, "UTF-8");
        serve.with(Files.writeString(folder.resolve("long"), "x".repeat(5000)))
                .run()
                .assertFailed(2, "longer than 4096");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            check                                | name the far host
            check --loopback 127.0.0.1           | takes no host
            check --loopback -d a:0              | DEV:PORT
            check --loopback --sl 16             | --sl must be between 0 and 15
            check --loopback --pkey 0x18001      | four hexadecimal digits
            check --loopback --min-percent 101   | between 0 and 100
            check --loopback --expect-gbps NaN   | above 0
            check --loopback --timeout 0         | between 1s and 1h
            check --ssh --ssh-command false a;b  | not a host name
            check --ssh --ssh-command false -- -V | not a host name
            soak --loopback --duration 8hours    | not a time
            soak --loopback --duration 1h30      | not a time
            soak --loopback --duration 40d       | --duration must be
            serve --bind 127.0.0.1 --port 70000  | --port must be
            """)
    void wrongUsageIsNamed(String line, String cause) {
        Launch.inProcess(line).run().assertFailed(2, cause);
    }

    @ParameterizedTest
    @CsvSource({"8h, PT8H", "1h30m, PT1H30M", "200ms, PT0.2S", "1.5, PT1.5S", "2d, PT48H"})
    void timesAreRead(String text, Duration expected) {
        assertThat(new Durations().convert(text)).isEqualTo(expected);
    }

    @Test
    void helpTakesACommandsName() {
        assertThat(Launch.inProcess("help serve").run().assertSucceeded().out()).contains("--token-file");
    }
}
