package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import rdmabench.os.RunException;
import rdmabench.perftest.SessionSpec;
import rdmabench.spec.InvalidSpecException;

/** The option parser, for any command line. */
class CommandLinePropertiesTest {
    @Provide
    Arbitrary<List<String>> commandLines() {
        Arbitrary<String> values = Arbitraries.oneOf(
                Arbitraries.integers().between(-1, 20).map(String::valueOf),
                Arbitraries.longs().map(String::valueOf),
                Arbitraries.of(
                        "",
                        " ",
                        "-",
                        "--",
                        "0x",
                        "4k",
                        "1e999",
                        "1e-999",
                        "NaN",
                        "2147483647",
                        "UD",
                        "XRC",
                        "SW",
                        "p",
                        "0-3",
                        "1,",
                        "${x}",
                        "@x",
                        "\uD800"),
                Arbitraries.strings().ofMaxLength(6));
        Arbitrary<List<String>> options = Combinators.combine(Arbitraries.of(Flag.class), values)
                .as((flag, value) -> flag.spelling().valueLabel().isEmpty()
                        ? List.of(flag.longName())
                        : List.of(flag.longName(), value));
        return Arbitraries.frequencyOf(
                        net.jqwik.api.Tuple.of(9, options), net.jqwik.api.Tuple.of(1, values.map(List::of)))
                .list()
                .ofMaxSize(4)
                .map(parts -> parts.stream().flatMap(List::stream).toList());
    }

    @Property(seed = "1", tries = 3000)
    void givesASessionOrAMessage(@ForAll Tool tool, @ForAll("commandLines") List<String> words) {
        try {
            Arguments arguments = Arguments.parse(tool, words);
            SessionSpec session = SessionOptions.read(arguments);
            MinimumRates.read(arguments, session.unit());
            ReportOptions.read(arguments, session.test().workload());
            assertThat(session.test().queues().txDepth())
                    .isBetween(session.test().queues().cqModeration(), 15_000);
        } catch (InvalidSpecException | RunException refusal) {
            assertThat(refusal.getMessage()).isNotBlank().doesNotContain("Exception", "null\"");
        }
    }

    @Property(seed = "2", tries = 200)
    void theLastSizeWinsHoweverItIsSpelled(
            @ForAll @IntRange(min = 1, max = 2_000_000) int kibibytes, @ForAll @IntRange(max = 4) int form) {
        long bytes = 1024L * kibibytes;
        String size = List.of(
                        "-s" + bytes,
                        "--size=" + kibibytes + "k",
                        "--siz=" + kibibytes + "KiB",
                        "-Fs0x" + Long.toHexString(bytes),
                        "-s0" + Long.toOctalString(bytes))
                .get(form);

        Arguments arguments = Arguments.parse(Tool.IB_READ_BW, List.of("-s", "1", "host", size));

        assertThat((long) SessionOptions.read(arguments).test().workload().sizeBytes())
                .isEqualTo(bytes);
    }
}
