package rdmabench.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.w3c.dom.Node;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.document.Json;
import rdmabench.model.HostResult;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;

class ReportTest {
    private static final String HOSTILE = "=1+1 </script><img src=x onerror='alert(1)'>&\\\"\\u001b[2J\\u0000\\n";

    @TempDir
    Path folder;

    private static String report(Path run, String format) {
        return Launch.inProcess("report --format " + format)
                .with(run)
                .run()
                .assertSucceeded()
                .out();
    }

    private static String query(String xml, String path) throws Exception {
        Node root = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(xml.getBytes(StandardCharsets.UTF_8)));
        return XPathFactory.newInstance().newXPath().evaluate(path, root);
    }

    @Test
    void theFirstVersionStillOpensAndFitsTheSchema() throws IOException {
        RunDocument stored = Documents.validated(Files.readString(Documents.VERSION_1));
        assertThat(Documents.validated(Json.write(stored))).isEqualTo(stored);
        assertThat(report(Documents.VERSION_1, "text"))
                .startsWith("FAIL: node2 mlx5_0:1 received damaged data")
                .containsPattern("write bandwidth +node1 -> node2 +1 MiB +390.00 Gb/s +98.1% of 397.50")
                .containsPattern("read latency +node1 -> node2 +8 B +2.25 us +round-trip median, p99 3.00")
                .contains("symbol_error +12", "28.39.1002", "under 2.0e-13", "Gen5 x16", "200.00 ms");
    }

    @Test
    void junitHasACaseForEachCheckAndTheVerdict() throws Exception {
        String xml = report(Documents.VERSION_1, "junit");
        assertThat(
                        query(
                                xml,
                                "concat(count(//testcase), //testsuite/@tests, count(//failure), //testsuite/@failures, count(//skipped))"))
                .isEqualTo("55221");
        assertThat(query(xml, "//testcase[@name='verdict']/failure")).contains("replace the cable");
        assertThat(query(
                        report(Documents.edited(folder, "\"verdict\": \"fail\"", "\"verdict\": \"error\""), "junit"),
                        "count(//error)"))
                .isEqualTo("1");
    }

    @Test
    void aCheckOfSeveralRailsHasARowForEachAndTheirTotal() {
        RunDocument check = SavedRun.read(Documents.stored("check")).document();
        LinkResult link = check.links().getFirst();
        Measurement alone = link.measurements().getFirst();
        List<LinkResult> rails = Stream.of("p0:1", "p1:1")
                .map(port -> new LinkResult(
                        new PortRef("a", Optional.of(port)),
                        new PortRef("b", Optional.of(port)),
                        link.settings(),
                        link.ceiling(),
                        link.bitErrorRate(),
                        link.endurance(),
                        List.of(alone, alone.withPurpose(Measurement.Purpose.TOGETHER))))
                .toList();
        assertThat(Format.TEXT.render(List.of(new SavedRun("run", check.withLinks(rails)))))
                .containsPattern("p1:1 +397.47 +395.00 \\(99%\\) +395.00")
                .containsPattern("total +7(89.99|90.0\\d)\n");
    }

    @Test
    void csvHasARowForEachMeasurement() {
        assertThat(report(Documents.VERSION_1, "csv").lines())
                .hasSize(8)
                .anyMatch(
                        line -> line.endsWith(
                                ",fail,node1,mlx5_0:1,node2,mlx5_0:1,a_to_b,write,rc,,8,1,1,0.025,,,,,one_way,1.25,1,1.125,1.5,3,9"));
    }

    @Test
    void textFromAPeerStaysText() throws Exception {
        Path run = Documents.edited(folder, "node2", HOSTILE);
        assertThat(report(run, "text")).contains("<img").doesNotContain("\u001b", "\0");
        assertThat(report(run, "html")).contains("&lt;img").doesNotContain("<img");
        assertThat(query(report(run, "junit"), "//failure/@message")).startsWith("=1+1 </script><img");
        assertThat(report(run, "csv").lines().skip(1)).hasSize(7).allMatch(line -> line.contains(",\"'=1+1 "));
    }

    @Test
    @Tag("ideal") // That rig has no network, as the page must need none.
    void chromiumDrawsTheChartsOfSeveralRuns() throws IOException {
        Path page = folder.resolve("report.html");
        Launch.inProcess("report")
                .with(Documents.VERSION_1, Documents.edited(folder, "node2", HOSTILE), "-o", page)
                .run()
                .assertSucceeded();
        Outcome browser = Launch.of(
                        Launch.Kind.SYSTEM,
                        "chromium --headless --no-sandbox --disable-gpu --disable-background-networking --enable-logging=stderr --dump-dom")
                .with(
                        "--host-resolver-rules=MAP * ~NOTFOUND",
                        "--user-data-dir=" + folder.resolve("profile"),
                        page.toUri())
                .run()
                .assertSucceeded();
        assertThat(browser.err()).doesNotContain("CONSOLE");
        assertThat(Pattern.compile("<canvas").matcher(browser.out()).results()).hasSize(3);
        assertThat(browser.out())
                .contains("run-v1.json: ceiling</div>", ".json: write, node1 -&gt; =1+1 &lt;/script&gt;&lt;img");
    }

    /** Allocation stands for time here, as it does not depend on the machine's load. */
    @ParameterizedTest
    @EnumSource
    void tenTimesTheRunCostsAboutTenTimesAsMuch(Format format) throws IOException {
        cost(format, 1);
        assertThat(cost(format, 100)).isLessThan(15 * cost(format, 10));
    }

    private long cost(Format format, int pairs) throws IOException {
        RunDocument sample = SavedRun.read(Documents.VERSION_1).document();
        LinkResult link = sample.links().getFirst();
        RunDocument.Builder large = RunDocument.builder("rdmabench", List.of("fabric"));
        for (int i = 0; i < pairs; i++) {
            large.link(new LinkResult(
                    link.a(),
                    new PortRef("n" + i, link.b().port()),
                    link.settings(),
                    link.ceiling(),
                    link.bitErrorRate(),
                    link.endurance(),
                    link.measurements()));
            large.host(new HostResult("n" + i, sample.hosts().getFirst().inventory(), List.of()));
            large.findings(sample.findings());
            sample.checks().forEach(large::check);
        }
        Path file = Files.writeString(folder.resolve("large.json"), Json.write(large.build(Verdict.FAIL, "", false)));
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        assertThat(format.render(List.of(SavedRun.read(file)))).isNotEmpty();
        return threads.getCurrentThreadAllocatedBytes() - before;
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''|it is empty",
                "hello|neither a result document nor the output of perftest",
                "{\"results\": {}}|no schemaVersion",
                "{\"schemaVersion\": 1, \"ver|cut short",
                "RDMA_Write BW Test|holds no result",
                "#bytes #iterations BW average[Gb/sec]|no title above it"
            })
    void aFileOfAnotherKindIsNamed(String text, String cause) throws IOException {
        Launch.inProcess("report")
                .with(Files.writeString(folder.resolve("odd"), text))
                .run()
                .assertFailed(3, "odd", cause);
    }
}
