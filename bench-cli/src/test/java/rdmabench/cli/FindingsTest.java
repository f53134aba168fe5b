package rdmabench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import rdmabench.cli.rig.Launch;
import rdmabench.document.Json;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Hint;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;

/** Holds the findings to their manual page, and their remedies to the commands' real options. */
class FindingsTest {
    private static final Path CORE = Launch.ROOT.resolve("bench-core/src/main/java/rdmabench");
    private static final Pattern STRING = Pattern.compile("\"(?:[^\"\\\\\\n]++|\\\\.)*+\"");
    private static final Pattern OPTION = Pattern.compile("(?<![\\w-])(--[a-z][a-z_-]+|-d\\b)");

    /** What each of these files says only after the user gave the option, or only in a test of two hosts. */
    private static final Map<String, Set<String>> GUARDED = Map.of(
            "Judge.java",
            Set.of("--expect-gbps", "--max-latency-us"),
            "Expectations.java",
            Set.of("--max-latency-us"),
            "TrafficFindings.java",
            Set.of("--gpu"),
            "PortSelection.java",
            Set.of("--loopback"));

    /** The rules in {@code diagnosis} that are not about an inventory or counters, and the commands that run them. */
    private static final Map<String, List<String>> RUN_BY = Map.of(
            "FabricFindings.java", List.of("fabric"),
            "IncastFindings.java", List.of("fabric"),
            "SoakFindings.java", List.of("soak"),
            "CoverageFindings.java", List.of("check", "soak", "fabric"),
            "TrafficFindings.java", List.of("check", "soak", "fabric"));

    @Test
    void theManualListsEachCodeOnceWithItsSeverity() throws IOException {
        assertThat(Pattern.compile("(?m)^\\| `([a-z-]+)` \\| ([a-z]+)")
                        .matcher(Files.readString(Launch.ROOT.resolve("docs/findings.md")))
                        .results()
                        .map(row -> row.group(1) + " " + row.group(2)))
                .containsExactlyInAnyOrderElementsOf(Stream.of(Fault.values())
                        .map(fault -> fault.on("host", Optional.empty(), "", "", ""))
                        .map(finding ->
                                finding.code() + " " + finding.severity().name().toLowerCase(Locale.ROOT))
                        .toList());
    }

    @Test
    void aHintReachesTheRemedyOnlyInACommandWithItsOption() {
        Finding finding = Fault.PORT_DOWN
                .on("host", Optional.empty(), "", "", "check the cable")
                .withHint(Hint.Option.REMOTE_DEV, "to choose the far port")
                .withHint(Hint.Option.DEV, "to leave it out");
        RunDocument.Builder doctor =
                RunDocument.builder("test", List.of("doctor")).offering(Hint.Option.DEV::equals);
        doctor.findings(List.of(finding));
        RunDocument document = doctor.build(Verdict.FAIL, "", false);
        assertThat(document.findings().getFirst().remedy()).isEqualTo("check the cable; use -d to leave it out");
        assertThat(Json.read(Json.write(document)).findings()).isEqualTo(document.findings());
        assertThat(FindingText.of(List.of(finding)))
                .as("as the perftest commands print it")
                .endsWith("check the cable");
    }

    @Test
    void everyHintIsForARealOption() {
        assertThat(ourOptions())
                .containsAll(
                        Stream.of(Hint.Option.values()).map(Hint.Option::flag).toList());
    }

    /** Options of other programs, such as {@code ethtool --show-fec}, are none of ours and so are not checked. */
    @Test
    void aRuleNamesOnlyOptionsOfEveryCommandThatRunsIt() throws IOException {
        Set<String> ours = ourOptions();
        List<String> wrong = new ArrayList<>();
        int named = 0;
        try (Stream<Path> files = Files.walk(CORE)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String source = Files.readString(file);
                if (!source.contains("import rdmabench.model.Finding;")) {
                    continue;
                }
                List<String> options = STRING.matcher(source)
                        .results()
                        .flatMap(text -> OPTION.matcher(text.group().replace("rdmabench doctor --verbose", ""))
                                .results()
                                .map(MatchResult::group))
                        .filter(ours::contains)
                        .toList();
                named += options.size();
                for (String command : commandsThatRun(CORE.relativize(file))) {
                    options.stream()
                            .filter(option ->
                                    !GUARDED.getOrDefault(file.getFileName().toString(), Set.of())
                                                    .contains(option)
                                            && !optionsOf(command).contains(option))
                            .forEach(option -> wrong.add(
                                    file.getFileName() + " names " + option + ", which " + command + " lacks"));
                }
            }
        }
        assertThat(named).isPositive();
        assertThat(wrong).as("use Finding.withHint for these").isEmpty();
    }

    /** The rules about an inventory or counters also serve doctor and the perftest commands. */
    private static List<String> commandsThatRun(Path file) {
        String folder = file.getName(0).toString();
        if (List.of("check", "soak", "fabric").contains(folder)) {
            return List.of(folder);
        }
        List<String> usual = folder.equals("diagnosis") && file.toString().matches(".*(Findings|InactivePorts)\\.java")
                ? List.of("check", "soak", "fabric", "doctor", "perftest")
                : List.of("check", "soak", "fabric");
        return RUN_BY.getOrDefault(file.getFileName().toString(), usual);
    }

    /** The perftest commands have none of these options. Their -d takes one device, and no list. */
    private static Set<String> optionsOf(String command) {
        return command.equals("perftest")
                ? Set.of()
                : Subcommands.models()
                        .get(command)
                        .getCommandSpec()
                        .optionsMap()
                        .keySet();
    }

    private static Set<String> ourOptions() {
        return Stream.of("check", "soak", "fabric", "doctor")
                .flatMap(command -> optionsOf(command).stream())
                .collect(Collectors.toSet());
    }
}
