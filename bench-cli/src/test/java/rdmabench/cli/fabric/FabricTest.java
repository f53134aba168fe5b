package rdmabench.cli.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.check.Judged;
import rdmabench.cli.check.Served;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Ports;
import rdmabench.cli.rig.Running;
import rdmabench.model.Check;
import rdmabench.model.Finding;

/** The agents share two processors, so the links are slow, and their queues hold half a second of work. */
@Tag("ideal")
class FabricTest {
    private static final String GOOD = "ACTIVE_SPEED=4 GBPS=31.8";

    @TempDir
    Path folder;

    private final List<Served> agents = new ArrayList<>();

    @AfterEach
    void stopAgents() {
        agents.forEach(Served::close);
    }

    private Launch fabric(String line, String... settings) throws IOException {
        Stream.of(settings).map(Served::ideal).forEach(agents::add);
        Path hosts = Files.write(
                folder.resolve("hosts"),
                IntStream.range(0, agents.size()).mapToObj(this::name).toList());
        return Launch.installed("fabric --launch none " + line)
                .with("--hosts-file", hosts, "--token-file", Served.TOKEN_FILE);
    }

    private String name(int agent) {
        return "127.0.0.1:" + agents.get(agent).port();
    }

    private static List<String> blamed(Judged run) {
        return run.document().findings().stream()
                .filter(Finding::fails)
                .map(Finding::place)
                .toList();
    }

    @Test
    void namesTheOneSlowAgentAmongSix() throws IOException {
        Path html = folder.resolve("run.html");
        Path junit = folder.resolve("run.xml");
        Judged run = Judged.run(fabric("--timeout 60 -d ideal0", GOOD, GOOD, GOOD, "ACTIVE_SPEED=4 GBPS=16", GOOD, GOOD)
                .with("--html", html, "--junit", junit));
        assertThat(run.assertFailed("slow-port").summary()).contains("when sending");
        assertThat(blamed(run)).containsExactly(name(3) + " ideal0:1");
        assertThat(Files.readString(html)).contains("<th class=\"blamed\">" + name(3));
        assertThat(Files.readString(junit)).contains("failures=\"2\"", "host " + name(3));
    }

    @Test
    @Tag("slow")
    void corruptDataFailsEvenIfItHappensOnce() throws IOException {
        Judged run = Judged.run(fabric("--timeout 60 --pattern all-pairs", GOOD, GOOD + " FLIP=1:0", GOOD));
        assertThat(run.assertFailed("corrupt-data").evidence()).contains(name(1));
        assertThat(blamed(run)).allMatch(place -> place.startsWith(name(1)) || place.equals("fabric"));
    }

    @Test
    @Tag("slow")
    void namesAHostWhoseRequestsAllFail() throws IOException {
        Judged run = Judged.run(fabric("--timeout 60 --pattern all-pairs", GOOD, GOOD + " FAIL_AFTER=50", GOOD));
        assertThat(run.assertFailed("transfer-failed").summary()).contains("all 2 of its ports", "when sending");
        assertThat(blamed(run)).containsExactly(name(1));
    }

    @Test
    @Tag("slow")
    void aFabricThatIsSlowEverywhereFails() throws IOException {
        String slow = "ACTIVE_SPEED=4 GBPS=14";
        Judged run = Judged.run(fabric("--timeout 60 -d ideal0", slow, slow, slow));
        assertThat(run.assertFailed("slow-fabric").summary()).contains("everywhere");
    }

    @ParameterizedTest
    @ValueSource(strings = {"KILL", "STOP"})
    @Tag("slow")
    void theRestGoOnWithoutAHostThatDiesOrHangs(String signal) throws IOException {
        String absent = "127.0.0.1:" + Ports.next();
        try (Running running = Judged.start(fabric("-d ideal0 --hosts " + absent, GOOD, GOOD, GOOD, GOOD))) {
            running.awaitOutput("Round 1");
            agents.getFirst().process().signal(signal);
            Judged run = Judged.of(running.await()).assertCouldNotRun("2 of 5 hosts");
            assertThat(blamed(run)).containsExactly(absent, name(0));
            assertThat(run.document().checks())
                    .filteredOn(check -> check.host().isPresent()
                            && Set.of(Check.Status.PASS, Check.Status.WARN).contains(check.status()))
                    .hasSize(3);
        }
    }

    @Test
    @Tag("slow")
    void incastRunsInTheClassThatWasAskedFor() throws IOException {
        Path record = folder.resolve("record");
        String member = GOOD + " PKEYS=0xffff,0x8001";
        Judged run = Judged.run(fabric(
                                "--timeout 60 -d ideal0 --pattern incast --tclass 104 --sl 3 --gid-index 0 --pkey 0x8001 ",
                                member + " RECORD=" + record,
                                member,
                                member)
                        .with("--hosts", "localhost:" + agents.getFirst().port()))
                .assertPassed();
        // This rig does not limit what a port receives, so the two senders exceed its wire.
        assertThat(run.text())
                .contains("2 senders together reach", "[above-the-wire]", "tclass 104", "another name for");
        assertThat(Files.readString(record)).contains("traffic_class=104", "sl=3", "pkey_index=1");
    }

    @Test
    @Tag("slow")
    void namesTheAgentThatIsSlowInGpuMemory() throws IOException {
        for (String settings : List.of(GOOD, GOOD + " GPU_GBPS=16", GOOD)) {
            agents.add(Served.start(
                    Launch.installed("serve")
                            .nic(Served.COPYING + settings)
                            .under(Launch.ROOT.resolve("lab/stand-in-gpu/run").toString()),
                    "127.0.0.1"));
        }
        Judged run = Judged.run(fabric("--timeout 60 -d ideal0 --gpu 0"));
        assertThat(run.assertFailed("slow-gpu").summary()).contains("when sending");
        assertThat(blamed(run)).containsExactly(name(1) + " ideal0:1");
    }
}
