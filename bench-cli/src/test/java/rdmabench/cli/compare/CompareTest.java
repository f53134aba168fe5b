package rdmabench.cli.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.cli.log.Logs;
import rdmabench.cli.report.Documents;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.document.Json;
import rdmabench.model.Bandwidth;
import rdmabench.model.ComparedFigure;
import rdmabench.model.Flow;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.QueueRequest;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;

class CompareTest {
    @TempDir
    Path folder;

    private Outcome compare(String old, String replacement, String options) throws IOException {
        return Launch.inProcess("compare " + options)
                .with(Documents.VERSION_1, Documents.edited(folder, old, replacement))
                .run();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"gbps\": 390.0|\"gbps\": 351.0|''|1",
                "\"gbps\": 390.0|\"gbps\": 351.0|--tolerance 11%|0",
                "\"gbps\": 390.0|\"gbps\": 375.0|''|0",
                "\"gbps\": 390.0|\"gbps\": 450.0|''|0",
                "\"us\": 1.125|\"us\": 1.46|''|1",
                "\"us\": 1.125|\"us\": 1.24|''|0",
                "\"us\": 1.125|\"us\": 1.24|--tolerance 5|1",
                "\"us\": 1.125|\"us\": 1.24|--tolerance 5 --latency-tolerance 15|0",
                "\"us\": 1.125|\"us\": 1.0|''|0",
                "node2|elsewhere|''|0",
                "\"verdict\": \"fail\"|\"verdict\": \"error\"|''|3"
            })
    void onlyAChangeForTheWorseBeyondTheToleranceFails(String old, String replacement, String options, int status)
            throws IOException {
        Outcome outcome = compare(old, replacement, options);
        assertThat(outcome.status()).as("%s", outcome).isEqualTo(status);
        assertThat(outcome.out().lines().filter(line -> line.contains("REGRESSION")))
                .hasSize(status == 1 ? 1 : 0);
    }

    @Test
    void differencesInTheSetUpAreShown() throws IOException {
        assertThat(compare("28.39.1002", "28.43.2026", "").assertSucceeded().out())
                .containsPattern("firmware +28.39.1002 +28.43.2026 .*node2 mlx5_0:1");
    }

    @Test
    void runsWithNothingInCommonAreAnError() throws IOException {
        compare("\"rc\"", "\"uc\"", "").assertFailed(3, "nothing in common", "(UC)");
        compare("node2", "node3", "--tolerance NaN").assertFailed(2, "--tolerance");
    }

    @Test
    void aNewRunThatFailedDoesNotPass() throws IOException {
        Outcome outcome = Launch.inProcess("compare")
                .with(Documents.edited(folder, "\"verdict\": \"fail\"", "\"verdict\": \"pass\""), Documents.VERSION_1)
                .run();
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.out()).startsWith("FAIL: the new run failed");
    }

    private Path file(String text) throws IOException {
        return Files.writeString(Files.createTempFile(folder, "run", ""), text);
    }

    private Outcome compareTexts(String options, String... runs) throws IOException {
        Launch launch = Launch.inProcess("compare " + options);
        for (String run : runs) {
            launch = launch.with(file(run));
        }
        return launch.run();
    }

    private static Measurement writes(int size, Flow flow, double... samples) {
        double gbps = samples[samples.length / 2];
        return Measurement.of(
                TestSpec.of(
                        Workload.of(Operation.WRITE, Metric.BANDWIDTH, size, new RunLength.Counted(1000)),
                        new QueueRequest()),
                size,
                flow,
                new Bandwidth(
                                gbps,
                                gbps * 125e6 / size,
                                OptionalDouble.empty(),
                                1000,
                                OptionalDouble.empty(),
                                List.of())
                        .withSamples(Arrays.stream(samples).boxed().toList()));
    }

    private static LinkResult link(String a, String b, String port, Measurement... measurements) {
        return new LinkResult(
                new PortRef(a, Optional.of(port)),
                new PortRef(b, Optional.of(port)),
                Map.of(),
                Optional.empty(),
                OptionalDouble.empty(),
                Optional.empty(),
                List.of(measurements));
    }

    private static String run(String command, LinkResult... links) {
        RunDocument.Builder builder = RunDocument.builder("rdmabench", List.of(command));
        Stream.of(links).forEach(builder::link);
        return Json.write(builder.build(Verdict.PASS, "", false));
    }

    private static String check(int size, double... samples) {
        return run("check", link("a", "b", "mlx5_0:1", writes(size, Flow.A_TO_B, samples)));
    }

    @Test
    void aRegressionIsBeyondTheToleranceAndTheNoise() throws IOException {
        String base = check(1 << 20, 300, 395, 396, 396, 397);
        assertThat(compareTexts("", base, check(1 << 20, 300, 371, 372, 372, 373))
                        .status())
                .isEqualTo(1);
        assertThat(compareTexts("", base, check(1 << 20, 300, 340, 360, 395, 396))
                        .assertSucceeded()
                        .out())
                .contains("1 worse but within the noise");
    }

    @Test
    void aMessageRateHasAWiderTolerance() throws IOException {
        assertThat(compareTexts("", check(8, 0.64), check(8, 0.512))
                        .assertSucceeded()
                        .out())
                .containsPattern("10.00 M messages/s +8.00 M messages/s +-20.0%");
        assertThat(compareTexts("", check(8, 0.64), check(8, 0.3)).status()).isEqualTo(1);
        assertThat(compareTexts("--cpu-tolerance 10", check(8, 0.64), check(8, 0.512))
                        .status())
                .isEqualTo(1);
    }

    @Test
    void aLargeWriteThatTheCpuLimitedHasTheWiderTolerance() throws IOException {
        Measurement slowed = writes(1 << 20, Flow.A_TO_B, 350).withLimit(Measurement.Limit.HOST_CPU);
        compareTexts("", check(1 << 20, 396), run("check", link("a", "b", "mlx5_0:1", slowed)))
                .assertSucceeded();
    }

    @Test
    void severalBaselinesGiveTheMedianAndTheNoiseBetweenRuns() throws IOException {
        int size = 1 << 20;
        compareTexts("", check(size, 90), check(size, 100), check(size, 110), check(size, 88))
                .assertSucceeded();
        assertThat(compareTexts(
                                "",
                                check(size, 50),
                                check(size, 99),
                                check(size, 100),
                                check(size, 100),
                                check(size, 101),
                                check(size, 93))
                        .status())
                .isEqualTo(1);
    }

    @Test
    void aFigureThatTheNewRunLacksFails() throws IOException {
        String both = Logs.writes(1, 2, 92) + Logs.writes(1, 2, 92).replace("RDMA_Write", "Send");
        Outcome outcome = compareTexts("", both, Logs.writes(1, 2, 92) + "a message that is in no list\n");
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.out()).contains("lacks 1 of").containsPattern("send bandwidth .* not measured +MISSING");
        compareTexts("--only-common", both, Logs.writes(1, 2, 92)).assertSucceeded();
        compareTexts("", Logs.writes(1, 2, 92), both).assertSucceeded();
        assertThat(compareTexts("", Logs.sweep(23), Logs.sweep(1)).status()).isEqualTo(1);
    }

    @Test
    void aLinkThatDiedNearTheEndOfALogFails() throws IOException {
        String steady = Logs.writes(1, 2, 92).repeat(17);
        compareTexts("", steady, steady + Logs.writes(1, 2, 88).repeat(3)).assertSucceeded();
        assertThat(compareTexts("", steady, steady + Logs.writes(1, 2, 1).repeat(3))
                        .out())
                .contains("REGRESSION");
    }

    @Test
    void aRetestedIncastIsNotAddedToItsFirstTry() throws IOException {
        Measurement share = writes(1 << 20, Flow.A_TO_B, 195).withPurpose(Measurement.Purpose.INCAST);
        LinkResult first = link("a", "c", "p0:1", share);
        LinkResult second = link("b", "c", "p0:1", share);
        compareTexts("", run("fabric", first, second, first, second), run("fabric", first, second))
                .assertSucceeded();
    }

    @Test
    void logsMatchWhicheverEndsTheyHold() throws IOException {
        String server = Logs.WAITING + Logs.writes(2, 1, 92);
        compareTexts("", Logs.writes(1, 2, 92) + server, Logs.writes(1, 2, 92)).assertSucceeded();
        compareTexts("", server, Logs.writes(1, 2, 92)).assertSucceeded();
    }

    @Test
    void aRawEthernetLogMatchesItsDocument() throws IOException {
        String document = run("raw_ethernet_bw", link("client", "a", "mlx5_0:1", writes(65536, Flow.A_TO_B, 92)))
                .replace("\"rc\"", "\"raw_packet\"")
                .replace("\"write\"", "\"send\"");
        compareTexts("", Logs.writes(1, 2, 92).replace("RDMA_Write", "Send").replace(": RC", ": RawEth"), document)
                .assertSucceeded();
    }

    @Test
    void aSlowSettingIsNotHiddenByTheOthers() throws IOException {
        String others = Logs.writes(1, 2, 92) + Logs.writes(1, 2, 92).replace("4096[B]", "2048[B]");
        assertThat(compareTexts(
                                "",
                                others + Logs.writes(1, 2, 80).replace("4096[B]", "1024[B]"),
                                others + Logs.writes(1, 2, 40).replace("4096[B]", "1024[B]"))
                        .out())
                .containsPattern("MTU 1024 .*REGRESSION");
    }

    @Test
    void railsMatchByPortWhateverTheHostsAreCalled() throws IOException {
        Measurement fast = writes(1 << 20, Flow.A_TO_B, 390);
        Measurement slow = writes(1 << 20, Flow.A_TO_B, 195);
        String base = run("check", link("a", "b", "p0:1", fast), link("a", "b", "p1:1", slow));
        compareTexts(
                        "",
                        base,
                        run(
                                "check",
                                link("c", "d", "p1:1", slow),
                                link("c", "d", "p0:1", slow, fast.withPurpose(Measurement.Purpose.RETEST))))
                .assertSucceeded();
        assertThat(compareTexts("", base, run("check", link("a", "b", "p0:1", slow), link("a", "b", "p1:1", fast)))
                        .out())
                .containsPattern("a p0:1 -> b p0:1 .*REGRESSION");
        assertThat(compareTexts("", base, run("check", link("a", "b", "p0:1", fast)))
                        .out())
                .containsPattern("p1:1 .*MISSING");
    }

    private static LinkResult pair(String a, String b, double sent) {
        return link(a, b, "p0:1", writes(1 << 20, Flow.A_TO_B, sent), writes(1 << 20, Flow.B_TO_A, 390));
    }

    @Test
    void fabricsMatchByPortWhateverTheOrderOfHosts() throws IOException {
        String base = run("fabric", pair("a", "b", 390), pair("c", "d", 390));
        compareTexts("", base, run("fabric", pair("d", "a", 390), pair("c", "b", 390)))
                .assertSucceeded();
        assertThat(compareTexts("", base, run("fabric", pair("d", "a", 360), pair("c", "b", 390), pair("a", "c", 390)))
                        .out())
                .startsWith("FAIL: 1 of 8")
                .containsPattern("d p0:1 -> any .*REGRESSION");
    }

    @Test
    void theResultIsWrittenAsJsonAndJunit() throws IOException {
        Path junit = folder.resolve("compare.xml");
        Outcome outcome = compareTexts("--json - --junit " + junit, check(1 << 20, 400), check(1 << 20, 300));
        RunDocument document = Documents.validated(outcome.out());
        assertThat(document.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(document.comparisons()).singleElement().satisfies(figure -> {
            assertThat(figure.outcome()).isEqualTo(ComparedFigure.Outcome.REGRESSION);
            assertThat(figure.latest()).hasValue(300);
        });
        assertThat(junit).content().contains("failures=\"2\"", "regression: baseline 400.00 Gb/s, new 300.00 Gb/s");
    }
}
