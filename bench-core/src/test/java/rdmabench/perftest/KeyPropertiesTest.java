package rdmabench.perftest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import rdmabench.endpoint.QpAddress;
import rdmabench.os.RunException;
import rdmabench.spec.Gid;

/** The records of the control protocol, for any address and any bytes. */
class KeyPropertiesTest {
    @Provide
    Arbitrary<QpAddress> addresses() {
        Arbitrary<Integer> sixteenBits = Arbitraries.integers().between(0, 0xffff);
        Arbitrary<Integer> twentyFourBits = Arbitraries.integers().between(0, 0xffffff);
        Arbitrary<Gid> gids =
                Combinators.combine(Arbitraries.longs(), Arbitraries.longs()).as(Gid::new);
        return Combinators.combine(
                        sixteenBits,
                        sixteenBits,
                        twentyFourBits,
                        twentyFourBits,
                        Arbitraries.integers(),
                        Arbitraries.longs(),
                        gids,
                        Arbitraries.integers())
                .as(QpAddress::new);
    }

    @Property(seed = "1")
    void everyFormCarriesAnAddressUnchanged(@ForAll("addresses") QpAddress address, @ForAll boolean longForm) {
        assertThat(BinaryKey.decode(BinaryKey.encode(address, longForm))).isEqualTo(address);
        byte[] text = TextKey.encode(address, longForm);
        assertThat(text).hasSize(longForm ? 108 : 59);
        assertThat(TextKey.hasGid(text)).isEqualTo(longForm);
        assertThat(TextKey.decode(text))
                .usingRecursiveComparison()
                .ignoringFields(longForm ? new String[0] : new String[] {"gid"})
                .isEqualTo(address);
    }

    @Property(seed = "2")
    void aDamagedFieldIsRefusedWithAMessage(
            @ForAll("addresses") QpAddress address, @ForAll @IntRange(max = 105) int place, @ForAll byte damage) {
        byte[] text = TextKey.encode(address, true);
        place -= text[place] == ':' ? 1 : 0;
        text[place] = HexFormat.isHexDigit(damage) ? (byte) 'g' : damage;

        assertThatThrownBy(() -> TextKey.decode(text))
                .isInstanceOf(RunException.class)
                .hasMessageContaining("did not send the expected QP address");
    }

    @Property(seed = "3")
    void aVersionStartsWithANumber(@ForAll @Size(16) byte[] message) {
        assertThat(Version.parse(message).stream())
                .allMatch(version -> version.number() >= 0 && (Character.isDigit(message[0]) || message[0] == '.'));
    }
}
