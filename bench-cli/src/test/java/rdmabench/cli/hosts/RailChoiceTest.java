package rdmabench.cli.hosts;

import static org.assertj.core.api.Assertions.assertThat;
import static rdmabench.cli.hosts.Hosts.check;
import static rdmabench.cli.hosts.Hosts.fabric;
import static rdmabench.cli.hosts.Hosts.goodRails;
import static rdmabench.cli.hosts.Hosts.host;
import static rdmabench.cli.hosts.Hosts.loopback;
import static rdmabench.cli.hosts.Hosts.pairs;
import static rdmabench.cli.hosts.Hosts.ports;
import static rdmabench.cli.hosts.Hosts.portsWith;
import static rdmabench.cli.hosts.Hosts.rails;
import static rdmabench.cli.hosts.Hosts.reaching;
import static rdmabench.cli.hosts.Hosts.storage;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rdmabench.cli.check.Judged;
import rdmabench.cli.rig.DescribedHost;
import rdmabench.model.Coverage;
import rdmabench.model.Finding;

/** Which ports {@code check} and {@code fabric} test, which they leave out, and which must pass. */
@Tag("ideal")
@Tag("slow")
class RailChoiceTest {
    private static final String DOWN = "state = \"Polling\"\n";
    private static final String FRONT_END =
            ports("eth") + "board = \"FRONT\"\nlayer = \"Ethernet\"\nrate = \"25 Gb/sec (1X EDR)\"\n";
    private static final String NVSWITCH =
            ports("bridge") + "board = \"MT_0000001121\"\nrate = \"100 Gb/sec (2X HDR)\"\npcie = \"Gen4 x2\"\n";
    private static final DescribedHost MIXED = host(FRONT_END, NVSWITCH, goodRails("a", "b"));

    @Test
    void everyRailIsTestedAndTheOtherPortsAreCounted() {
        Judged run = check(MIXED, "").assertPassed();
        assertThat(pairs(run)).containsExactly("a:1 a:1", "b:1 b:1");
        assertThat(run.document().summary()).contains("2 ports tested, 0 down, 2 left out on each host");
        assertThat(run.document().coverage()).hasValue(new Coverage(4, 0, 4));
        assertThat(portsWith(run, "not-tested")).containsExactly("eth:1", "eth:1");
        assertThat(run.text()).contains("together ->", "\ntotal ").doesNotContain("bridge");
    }

    @Test
    void aFrontEndFailsOnlyWhenItIsNamed() {
        assertThat(portsWith(fabric("", MIXED, MIXED), "not-tested")).containsOnly("eth:1");
        assertThat(check(MIXED, "-d a,eth").assertFailed("packets-dropped").port())
                .hasValue("eth:1");
        fabric("-d a,eth", MIXED, MIXED).assertFailed("packets-dropped");
    }

    @Test
    void aGoodHostsPortsMustAllPass(@TempDir Path folder) {
        Path good = folder.resolve("good.json");
        MIXED.installed("doctor --json").with(good).run().assertSucceeded();
        assertThat(check(MIXED, "--like " + good)
                        .assertFailed("packets-dropped")
                        .port())
                .hasValue("eth:1");
        fabric("--like " + good, MIXED, MIXED).assertFailed("packets-dropped");
    }

    @Test
    void theFastestNetworkMustPassAlthoughASlowerOneWorks() {
        DescribedHost host = host(rails("a"), storage("s") + reaching("storage", 49));
        assertThat(check(host, "").assertFailed("packets-dropped").port()).hasValue("a:1");
        fabric("", host, host).assertFailed("packets-dropped");
    }

    @Test
    void aSlowerNetworkMustPassOnceOneOfItsPortsWorksAndTheBadEndIsNamed() {
        DescribedHost good = host(goodRails("a"), storage("s", "t") + reaching("storage", 49));
        DescribedHost bad = host(goodRails("a"), storage("s") + reaching("storage", 49), storage("t"));
        assertThat(check(good, bad, "").assertFailed("packets-dropped").place()).isEqualTo("127.0.0.1 t:1");
        assertThat(fabric("", good, good, bad).assertFailed("packets-dropped").port())
                .hasValue("t:1");
    }

    @Test
    void oneSlowRailFailsAndIsNamed() {
        Judged run = check(host(goodRails("a", "b")), host(goodRails("a"), goodRails("b") + "sends = 60"), "");
        assertThat(run.assertFailed("slow-writes").place()).isEqualTo("127.0.0.1 b:1");
        assertThat(run.failures()).hasSize(1);
    }

    @Test
    void aDeadRailFailsUnlessTheListLeavesItOut() {
        DescribedHost host = host(goodRails("a", "b"), rails("c") + DOWN);
        Judged run = check(host, "");
        assertThat(run.assertFailed("port-down").port()).hasValue("c:1");
        assertThat(run.document().summary()).contains("2 ports tested, 1 down");
        check(host, "-d a,b").assertPassed();
        fabric("-d a,b", host, host).assertPassed();
    }

    @Test
    void aSecondPortFailsIfAnEqualPeerUsesItButNotBesideOneCable() {
        String card = "card = \"dual\"\n";
        DescribedHost whole = host(goodRails("a", "b") + card, goodRails("c"));
        DescribedHost lost = host(goodRails("a") + card, rails("b") + card + DOWN, goodRails("c"));
        assertThat(check(whole, lost, "").assertFailed("port-down").place()).isEqualTo("127.0.0.1 b:1");
        fabric("", whole, lost).assertFailed("port-down");

        Judged spare =
                check(host(goodRails("a", "b") + card), host(goodRails("a") + card, rails("b") + card + DOWN), "");
        assertThat(pairs(spare.assertPassed())).containsExactly("a:1 a:1", "b:1 a:1");
    }

    @Test
    void deadCardsFailHoweverManyIfThePeerHasThemWorking() {
        DescribedHost lost = host(goodRails("a"), rails("b", "c") + DOWN, storage("s") + DOWN);
        Judged run = check(host(goodRails("a", "b", "c"), storage("s")), lost, "");
        assertThat(run.document().findings())
                .filteredOn(Finding::fails)
                .extracting(Finding::place)
                .containsOnly("127.0.0.1 b:1", "127.0.0.1 c:1", "127.0.0.1 s:1");
    }

    @Test
    void aHostThatLacksOneOfItsPeersCardsFails() {
        assertThat(check(host(goodRails("a", "b", "c")), host(goodRails("a", "b")), "")
                        .assertFailed("missing-port")
                        .host())
                .isEqualTo("127.0.0.1");
    }

    @Test
    void crossedCablesAreFoundAndMeasured() {
        DescribedHost near = host(rails("a") + reaching("one", 97), rails("b") + reaching("two", 97));
        DescribedHost far = host(rails("a") + reaching("two", 97), rails("b") + reaching("one", 97));
        Judged run = check(near, far, "").assertPassed();
        assertThat(pairs(run)).containsExactly("a:1 b:1", "b:1 a:1");
        assertThat(portsWith(run, "crossed-rails")).containsExactly("a:1", "b:1");
    }

    @Test
    void loopbackPairsThePortsThatReachEachOther() {
        DescribedHost host = host(
                FRONT_END,
                rails("dead") + DOWN + "card = \"dual\"",
                goodRails("a") + "card = \"dual\"",
                rails("other") + reaching("elsewhere", 97),
                goodRails("b"));
        assertThat(pairs(loopback(host, "").assertPassed())).containsExactly("a:1 b:1");
        loopback(host, "-d a --remote-dev other").assertFailed("packets-dropped");
    }
}
