package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Tag;
import net.jqwik.api.constraints.IntRange;
import rdmabench.cli.rig.Outcome;

/** The control protocol, against a peer whose messages are damaged. */
@Tag("ideal")
class ControlPropertiesTest {
    @Property(seed = "1", tries = 300)
    void endsWithAResultOrOneMessage(
            @ForAll boolean isClient,
            @ForAll @IntRange(min = 1, max = 14) int exchange,
            @ForAll @IntRange(max = 79) int offset,
            @ForAll byte value,
            @ForAll boolean toTheEnd)
            throws IOException {
        List<byte[]> script = ScriptedPeer.script("6.29", 320);
        byte[] message = script.get(exchange);
        int start = offset % message.length;
        Arrays.fill(message, start, toTheEnd ? message.length : start + 1, value);

        try (ScriptedPeer peer = ScriptedPeer.meet(isClient, "--timeout=1")) {
            peer.play(script);
            peer.hangUp();
            Outcome ours = peer.ours.await();

            assertThat(ours.status()).isIn(0, 1);
            assertThat(ours.err()).hasLineCount(ours.status());
            assertThat(ours.out()).doesNotContain("NaN", "Infinity", " -1");
            assertThat(ours.rows()).hasSizeLessThanOrEqualTo(1 - ours.status());
        }
    }
}
