package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;
import static rdmabench.cli.perftest.ScriptedPeer.NO_NEGOTIATION;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What differs on the wire between perftest's releases, of which Debian has only one. */
@Tag("ideal")
class ReleasesTest {
    private static final int NEGOTIATION = 4;

    private static void assertCompletes(ScriptedPeer peer, List<byte[]> script) throws IOException {
        assertThat(peer.play(script)).hasSameSizeAs(script);
        assertEnds(peer);
    }

    private static void assertEnds(ScriptedPeer peer) throws IOException {
        assertThat(peer.readToTheEnd()).isEmpty();
        peer.hangUp();
        assertThat(peer.ours.await().assertSucceeded().onlyRow()).containsExactly(65_536, 5000, 1100, 1000, 0.016);
    }

    @ParameterizedTest
    @CsvSource({
        "6.06, 0, true, 6.27", "6.20, 0, true, 6.27", "6.27, 0, true, 6.27", "6.28, 320, true, 6.29",
                "6.29, 320, true, 6.29",
        "6.29, 312, true, 6.29", "6.06, 0, false, 6.29", "6.20, 0, false, 6.29", "6.28, 320, false, 6.29",
                "6.29, 320, false, 6.29"
    })
    void eachReleaseGetsTheExchangesThatItExpects(
            String release, int negotiationBytes, boolean isClient, String announced) throws IOException {
        List<byte[]> script = ScriptedPeer.script(release, negotiationBytes);
        try (ScriptedPeer peer = ScriptedPeer.meet(isClient, "")) {
            List<byte[]> heard = peer.play(script);

            assertThat(heard).hasSameSizeAs(script);
            assertThat(heard.getFirst()).startsWith(ScriptedPeer.ascii(announced + "\0"));
            if (negotiationBytes != NO_NEGOTIATION) {
                assertThat(heard.get(NEGOTIATION)).startsWith(Arrays.copyOf(script.get(NEGOTIATION), 80));
                assertThat(ByteBuffer.wrap(heard.get(NEGOTIATION))
                                .order(ByteOrder.nativeOrder())
                                .getInt(224))
                        .isPositive();
            }
            assertEnds(peer);
        }
    }

    @Test
    void oldReleasesWriteAWordAfterTheirLastMessage() throws IOException {
        try (ScriptedPeer peer = ScriptedPeer.meet(true, "")) {
            peer.play(ScriptedPeer.script("6.06", NO_NEGOTIATION));
            peer.send(ScriptedPeer.ascii("done\0"));

            assertEnds(peer);
        }
    }

    @ParameterizedTest
    @CsvSource({"6.29, 0", "6.28, 320"})
    void only628NegotiatesWithAnEndThatWouldRatherNot(String release, int negotiationBytes) throws IOException {
        try (ScriptedPeer peer = ScriptedPeer.meet(false, "--dont_xchg_versions")) {
            assertCompletes(peer, ScriptedPeer.script(release, negotiationBytes));
        }
    }

    @Test
    void theValidationFieldIsPaddingIn628() throws IOException {
        List<byte[]> script = ScriptedPeer.script("6.28", 320);
        script.get(NEGOTIATION)[79] = 0x5a;
        try (ScriptedPeer peer = ScriptedPeer.meet(true, "")) {
            assertCompletes(peer, script);
        }
    }

    @Test
    void aClientGetsItsOwnValuesBackWhereTheyAreHarmless() throws IOException {
        List<byte[]> script = ScriptedPeer.script("6.29", 320);
        try (ScriptedPeer peer = ScriptedPeer.meet(true, "-n 7 --report_gbits -s 1M")) {
            assertThat(peer.play(script).get(NEGOTIATION)).startsWith(Arrays.copyOf(script.get(NEGOTIATION), 80));
        }
    }

    @Test
    void aServerThatHasGivenUpIsExplained() throws IOException {
        try (ScriptedPeer peer = ScriptedPeer.meet(false, "-n 7")) {
            peer.play(ScriptedPeer.script("6.29", 320));

            peer.ours.await().assertFailed(1, "--iters mismatch: local=7, remote=5000");
        }
    }

    @Test
    void aServerBuiltWithoutLibmlx5IsExplained() throws IOException {
        try (ScriptedPeer peer = ScriptedPeer.meet(false, "")) {
            peer.play(ScriptedPeer.script("6.29", 312).subList(0, NEGOTIATION + 1));

            peer.ours.await().assertFailed(1, "--dont_xchg_versions");
        }
    }

    @Test
    void aReleaseBefore570IsRefused() throws IOException {
        try (ScriptedPeer peer = ScriptedPeer.meet(true, "")) {
            peer.play(ScriptedPeer.script("5.60", NO_NEGOTIATION));

            peer.ours.await().assertFailed(1, "too old");
        }
    }
}
