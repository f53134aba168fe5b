package rdmabench.cli.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rdmabench.cli.log.Logs;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Running;
import rdmabench.control.Token;

/** Where a report goes. */
class OutputTest {
    private static final Path PROGRAM = Launch.INSTALLED.resolve("rdmabench");

    @TempDir
    Path folder;

    @Test
    void aLinkToTheInputIsNotOverwritten() throws IOException {
        Path run = Files.copy(Documents.VERSION_1, folder.resolve("run.json"));
        for (Path link : List.of(
                Files.createSymbolicLink(folder.resolve("latest.json"), run),
                Files.createLink(folder.resolve("hard.json"), run))) {
            Launch.inProcess("report").with(link, "-o", run).run().assertFailed(2, "would overwrite");
            Launch.inProcess("compare").with(run, run, "--json", link).run().assertFailed(2, "would overwrite");
        }
        assertThat(run).hasSameBinaryContentAs(Documents.VERSION_1);
    }

    @Test
    void aLinkToANewFileIsFollowed() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("latest.csv"), Path.of("new.csv"));
        Launch.inProcess("compare")
                .with(Documents.VERSION_1, Documents.VERSION_1, "--json", link, "--junit", folder.resolve("new.csv"))
                .run()
                .assertFailed(2, "a file of their own");
        Launch.inProcess("report").with(Documents.VERSION_1, "-o", link).run().assertSucceeded();
        assertThat(link).isSymbolicLink();
        assertThat(folder.resolve("new.csv")).content().startsWith("run,");
    }

    @Test
    @Tag("ideal")
    void aClosedPipeIsNoErrorButAFullDiskIs() {
        String report = PROGRAM + " report " + Documents.VERSION_1;
        assertThat(Launch.shell("(" + report + "; echo status $? >&2) | true")
                        .run()
                        .err())
                .isEqualTo("status 0\n");
        Launch.shell(report + " >/dev/full").run().assertFailed(3, "cannot write to standard output");
    }

    @Test
    @Tag("ideal")
    void aTokenMeansTheSameInEveryLocale() {
        try (Running server = Launch.shell("RDMABENCH_TOKEN=$(printf 'cl\\303\\251') LC_ALL=C exec " + PROGRAM
                        + " serve --bind 127.0.0.1 --port 0")
                .start()) {
            String port = server.awaitOutput("On the other host")
                    .output()
                    .replaceAll("(?s).*Listening on \\S+ port (\\d+).*", "$1");
            InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
            Duration timeout = Duration.ofSeconds(30);
            assertThatCode(() -> new Token("cl\u00e9")
                            .connect(address, Optional.empty(), timeout)
                            .close())
                    .doesNotThrowAnyException();
            assertThatCode(() -> new Token("cl\u00e8")
                            .connect(address, Optional.empty(), timeout)
                            .close())
                    .hasMessageContaining("did not accept");
        }
    }

    @Test
    void aLongLogMakesASmallPageThatShowsTheSlowLink() throws IOException {
        String log = IntStream.range(0, 4000)
                .mapToObj(host -> (host == 3999
                                ? Logs.writes(1, 2, 11)
                                : Logs.writes(1, 2, 92) + Logs.sweep(23) + Logs.RULE)
                        .replaceAll("(?m)^", "n" + host + ": "))
                .collect(Collectors.joining());
        String page = Format.HTML.render(List.of(SavedRun.read(Files.writeString(folder.resolve("log"), log))));
        assertThat(page.length()).isLessThan(5_000_000);
        assertThat(page.contains("n3999 -&gt; server</td><td>64 KiB</td><td>11.00 Gb/s"))
                .isTrue();
    }
}
