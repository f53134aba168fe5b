package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import rdmabench.cli.rig.Launch;

/** Holds the commands against the list of perftest 6.29's options. */
class OptionTableTest {
    /** These only switch off something that rdmabench never does, or do nothing in perftest's own ib_ tests. */
    private static final Set<String> WITHOUT_EFFECT = Set.of(
            "--CPU-freq",
            "--use_old_post_send",
            "--no_enhanced_reorder",
            "--source_ip",
            "--server",
            "--client",
            "--mac_fwd");

    private record Option(String name, String shortName, boolean takesValue, String tier) {
        List<String> words(String spelling) {
            return takesValue ? List.of(spelling, "1") : List.of(spelling);
        }

        Optional<Flag> flag() {
            return Stream.of(Flag.values())
                    .filter(flag -> flag.spelling().names().contains(name))
                    .findFirst();
        }
    }

    static List<Option> options() {
        return Resources.read("options.tsv")
                .lines()
                .skip(1)
                .map(line -> line.split("\t"))
                .map(fields -> new Option(fields[0], fields[1], fields[2].equals("yes"), fields[3]))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("options")
    void isImplementedOrRefusedByName(Option option) {
        for (String spelling : Stream.of(option.name(), option.shortName())
                .filter(name -> !name.isEmpty())
                .toList()) {
            assertUnderstood(option, spelling);
        }
    }

    @ParameterizedTest
    @MethodSource("options")
    void answersToEveryPrefixThatPerftestWould(Option option) {
        List<String> others = options().stream()
                .map(Option::name)
                .filter(name -> !name.equals(option.name()))
                .toList();
        for (int length = 3; length < option.name().length(); length++) {
            String prefix = option.name().substring(0, length);
            if (others.stream().noneMatch(name -> name.startsWith(prefix))) {
                assertUnderstood(option, prefix);
            }
        }
    }

    private static void assertUnderstood(Option option, String spelling) {
        List<String> words = option.words(spelling);
        Optional<Flag> flag = option.flag();
        if (WITHOUT_EFFECT.contains(option.name())) {
            assertThat(SessionOptions.read(Arguments.parse(Tool.IB_SEND_BW, words))
                            .test())
                    .isEqualTo(SessionOptions.read(Arguments.parse(Tool.IB_SEND_BW, List.of()))
                            .test());
        } else if (flag.isPresent()) {
            Tool tool = Stream.of(Tool.values())
                    .filter(flag.get()::appliesTo)
                    .findFirst()
                    .orElseThrow();
            Arguments arguments = Arguments.parse(tool, words);
            assertThat(arguments.has(flag.get())).as(spelling).isTrue();
            assertThat(arguments.host())
                    .as("a value that %s left over", spelling)
                    .isEmpty();
            assertThat(Help.of(tool)).contains(flag.get().longName());
        } else {
            assertThat(option.tier())
                    .as("the tier of an option that is not implemented")
                    .isNotIn("core", "full");
            Launch.inProcess("ib_send_bw").with(words.toArray()).run().assertFailed(1, option.name() + " is ");
            if (option.tier().equals("vendor")) {
                assertThat(Launch.ROOT.resolve("docs/perftest.md")).content().contains("`" + option.name() + "`");
            }
        }
    }
}
