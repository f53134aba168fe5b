package rdmabench.cli.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;

/** The archive and the Debian package, as a node with no Java gets them. */
@Tag("ideal")
@Tag("slow")
class PackageTest {
    @TempDir
    static Path folder;

    private static Path tree;

    @BeforeAll
    static void unpack() throws IOException {
        tree = Packages.unpack(folder);
    }

    /** Runs a script as an ordinary user, with the JDK hidden and the commands reached through symbolic links. */
    private static Outcome asStranger(String script) throws IOException {
        Path home = Files.createTempDirectory(folder, "home");
        String setUp = """
                cd "$1"; ln -s "$2"/bin/* .; cp "${LD_LIBRARY_PATH%%:*}"/*.so.1 .; mkdir nic; chmod -R a+rwX .
                mount -t tmpfs hidden "$3"
                become="setpriv --reuid 65534 --regid 65534 --clear-groups"
                $become true 2>/dev/null || become="unshare --map-user 65534 --map-group 65534"
                exec $become env -i PATH="$1:/usr/bin:/bin" LD_LIBRARY_PATH="$1" IDEAL_NIC_DIR="$1/nic" sh -ec "$4"
                """;
        return Launch.shell(setUp)
                .with("sh", home, tree, System.getProperty("java.home"), script)
                .under("unshare --mount")
                .run()
                .assertSucceeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {".tar.gz", ".deb"})
    void isSmall(String suffix) throws IOException {
        assertThat(Files.size(Packages.endingIn(suffix))).isLessThan(45_000_000);
    }

    @Test
    void theArchiveMeasuresAndReports() throws IOException {
        Outcome outcome = asStranger("""
                ib_write_bw -d ideal0 --bind_source_ip 127.0.0.1 >server.txt &
                ib_write_bw -d ideal1 --json run.json 127.0.0.1
                wait $!
                for format in text html junit csv; do rdmabench report run.json --format $format -o report.$format; done
                rdmabench compare run.json run.json >/dev/null
                head -c 15 report.html
                """);
        assertThat(outcome.onlyRow()[1]).isEqualTo(5000);
        assertThat(outcome.out()).containsIgnoringCase("<!doctype html>");
    }

    @Test
    void theStartupCacheSurvivesTheMove() throws IOException {
        Outcome outcome = asStranger("RDMABENCH_JAVA_OPTIONS=-Xlog:class+load ib_write_bw -V");
        assertThat(outcome.out())
                .contains(
                        "picocli.CommandLine source: shared objects file",
                        "rdmabench.cli.Main source: shared objects file");
    }

    @Test
    void everyCommandHasACleanManPage() {
        Outcome pages = Launch.shell(
                        "for page in \"$1\"/share/man/man1/*; do MANWIDTH=200 man --warnings -l \"$page\"; done")
                .with("sh", tree)
                .run()
                .assertSucceeded();
        assertThat(pages.err()).isEmpty();
        assertThat(pages.out())
                .contains("RDMABENCH-CHECK(1)", "--expect-gbps=N", "RDMABENCH-IB_READ_LAT(1)", "-o, --outs=N")
                .doesNotContain("%n", "${");
    }

    @Test
    void bashCompletes() {
        String script =
                "source \"$1\"; COMP_LINE='rdmabench check --expe' COMP_WORDS=(rdmabench check --expe) COMP_CWORD=2; _complete_rdmabench; echo \"${COMPREPLY[@]}\"";
        assertThat(Launch.of(Launch.Kind.SYSTEM, "bash -c")
                        .with(script, "bash", tree.resolve("share/bash-completion/completions/rdmabench"))
                        .run()
                        .out())
                .isEqualTo("--expect-gbps\n");
    }

    @Test
    void zshCompletes() {
        String script = """
                zmodload zsh/zpty; zpty shell zsh -f
                zpty -w shell "fpath=(${(q)1} \\$fpath); autoload compinit; compinit -uD; rdmabench() { print got:\\$*:; }"
                zpty -w shell $'rdmabench ib_write_b\\t--report_gb\\t'
                zpty -r shell output '*got:ib*:*'; print -r $output
                """;
        assertThat(Launch.of(Launch.Kind.SYSTEM, "zsh -fc")
                        .with(script, "zsh", tree.resolve("share/zsh/vendor-completions"))
                        .run()
                        .out())
                .contains("got:ib_write_bw --report_gbits:");
    }

    @Test
    void aProgramOutsideTheProjectUsesTheLibrary() {
        Path built = Launch.ROOT.resolve("examples/loopback/target");
        Outcome outcome = Launch.of(Launch.Kind.SYSTEM, "java --enable-native-access=ALL-UNNAMED -cp")
                .with(built + "/classes:" + built + "/dependency/*", "example.Loopback", "ideal0")
                .nic("GBPS=20")
                .run();
        assertThat(outcome.assertSucceeded().out()).matches("(1\\d|20) Gb/s\n");
    }
}
