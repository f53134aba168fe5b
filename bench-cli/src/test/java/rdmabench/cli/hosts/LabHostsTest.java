package rdmabench.cli.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.check.Judged;
import rdmabench.cli.rig.DescribedHost;
import rdmabench.cli.rig.Launch;
import rdmabench.model.Finding;
import rdmabench.model.Verdict;

/** Each host of {@code lab/hosts} gets the verdict that its file gives, with no options and in 8 MiB of locked memory. */
@Tag("ideal")
@Tag("slow")
class LabHostsTest {
    static Stream<String> hosts() throws IOException {
        try (Stream<Path> files = Files.list(Launch.ROOT.resolve("lab/hosts"))) {
            return files
                    .map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".toml"))
                    .map(name -> name.replace(".toml", ""))
                    .sorted()
                    .toList()
                    .stream();
        }
    }

    private static DescribedHost limited(String name) {
        return DescribedHost.fromLab(name).with("nic.MEMLOCK_KIB = 8192");
    }

    private static void assertRight(DescribedHost host, Judged run) {
        assertThat(run.document().verdict())
                .as(run.text())
                .isEqualTo(host.toml().contains("healthy = true") ? Verdict.PASS : Verdict.FAIL);
        assertThat(run.document().findings())
                .extracting(Finding::code)
                .doesNotContain(
                        "locked-memory", "set-up-failed", "retry-dropped", "slow-writes", "slow-port", "slow-together");
    }

    @ParameterizedTest
    @MethodSource("hosts")
    void fromCheck(String name) {
        assertRight(limited(name), Hosts.check(limited(name), ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"hgx-b200", "one-cable"})
    void fromCheckOnOneHost(String name) {
        assertRight(limited(name), Hosts.loopback(limited(name), ""));
    }

    @ParameterizedTest
    @MethodSource("hosts")
    void fromFabric(String name) {
        DescribedHost host = limited(name);
        assertRight(host, Hosts.fabric("", host, host));
    }
}
