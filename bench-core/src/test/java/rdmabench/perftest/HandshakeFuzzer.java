package rdmabench.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import rdmabench.endpoint.QpAddress;
import rdmabench.os.RunException;

/** For {@code scripts/fuzz}: whatever a peer sends is read, or refused with a message. */
public final class HandshakeFuzzer {
    private HandshakeFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        assertThat(Version.parse(Arrays.copyOf(input, Version.BYTES))
                        .map(Version::number)
                        .orElse(0.0))
                .isFinite();
        for (int length : new int[] {BinaryKey.SHORT_BYTES, BinaryKey.LONG_BYTES}) {
            QpAddress address = BinaryKey.decode(Arrays.copyOf(input, length));
            assertThat(BinaryKey.decode(BinaryKey.encode(address, true))).isEqualTo(address);
        }
        NegotiationRecord terms = new NegotiationRecord(Arrays.copyOf(input, NegotiationRecord.SHORT_BYTES));
        for (NegotiatedField term : NegotiatedField.values()) {
            assertThat(term.mismatch(0, terms.get(term))).contains("mismatch");
        }
        assertThat(terms.longestPause().isNegative()).isFalse();

        byte[] text = Arrays.copyOf(input, TextKey.GID_BYTES);
        try {
            QpAddress address = TextKey.decode(TextKey.hasGid(text) ? text : Arrays.copyOf(text, TextKey.SHORT_BYTES));
            assertThat(TextKey.decode(TextKey.encode(address, true))).isEqualTo(address);
        } catch (RunException e) {
            assertThat(e).hasMessageContaining("peer");
        }
    }
}
