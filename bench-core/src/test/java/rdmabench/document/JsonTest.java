package rdmabench.document;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.model.AdapterInfo;
import rdmabench.model.Bandwidth;
import rdmabench.model.Flow;
import rdmabench.model.GidInfo;
import rdmabench.model.HostResult;
import rdmabench.model.Inventory;
import rdmabench.model.LinkRate;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.NearestGpu;
import rdmabench.model.PortEvent;
import rdmabench.model.PortInfo;
import rdmabench.model.PortRef;
import rdmabench.model.RunDocument;
import rdmabench.model.RunEvent;
import rdmabench.model.Verdict;
import rdmabench.os.RunException;
import rdmabench.result.Throughput;
import rdmabench.spec.LinkLayer;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.QueueRequest;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.GidEntry;
import rdmabench.verbs.PortAttributes;

class JsonTest {
    private static Inventory inventory() {
        PortInfo port = new PortInfo(
                1,
                PortAttributes.State.ACTIVE,
                Optional.empty(),
                LinkLayer.ETHERNET,
                Optional.of(new LinkRate(100, 100, 4, Optional.empty())),
                1024,
                4096,
                0,
                0,
                true,
                List.of(new GidInfo(3, "192.0.2.1", GidEntry.Type.ROCE_V2, Optional.of("eth0"))),
                List.of(),
                List.of(),
                List.of());
        AdapterInfo adapter = new AdapterInfo(
                "mlx5_0",
                0x2c9,
                4129,
                Optional.empty(),
                Optional.empty(),
                "28.39",
                Optional.empty(),
                "1",
                "1",
                false,
                false,
                false,
                true,
                Optional.empty(),
                OptionalInt.empty(),
                Optional.empty(),
                Optional.of(new NearestGpu(
                        "0000:01:00.0",
                        "NVIDIA",
                        NearestGpu.Distance.HOST_BRIDGE,
                        List.of(),
                        Optional.empty(),
                        Optional.empty())),
                List.of(port),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
        return new Inventory(
                "a",
                Optional.empty(),
                Optional.empty(),
                new Inventory.Processors(
                        Optional.empty(), Optional.of("0-3"), Optional.empty(), OptionalDouble.empty()),
                Optional.of(new Inventory.LockedMemory(OptionalLong.empty())),
                Optional.empty(),
                List.of(),
                List.of(adapter),
                Optional.empty(),
                List.of());
    }

    private static RunDocument document() {
        TestSpec test = TestSpec.of(
                Workload.of(Operation.WRITE, Metric.BANDWIDTH, 65536, new RunLength.Counted(1000)), new QueueRequest());
        RunDocument.Builder builder = RunDocument.builder("rdmabench 1", List.of("check", "b"));
        builder.host(new HostResult("a", Optional.of(inventory()), List.of()));
        builder.event(RunEvent.of("a", new PortEvent(Instant.now(), "mlx5_0", 1, PortEvent.Kind.PORT_DOWN)));
        builder.link(new LinkResult(
                new PortRef("a", Optional.of("mlx5_0:1")),
                new PortRef("b", Optional.empty()),
                Map.of("MTU", "1024"),
                Optional.empty(),
                OptionalDouble.empty(),
                Optional.empty(),
                List.of(Measurement.of(
                                test,
                                65536,
                                Flow.A_TO_B,
                                Bandwidth.of(new Throughput(65536, 1000, 10_000_000, 0, 0))
                                        .withSamples(List.of(52.0, 53.0)))
                        .withMemory(Measurement.Memory.GPU)
                        .withPurpose(Measurement.Purpose.RETEST))));
        return builder.build(Verdict.PASS, "fine", false);
    }

    @Test
    void roundTripsWithUnknownsAsNull() {
        RunDocument document = document();
        String text = Json.write(document);
        assertThat(text)
                .contains(
                        "\"verdict\" : \"pass\"",
                        "\"a_to_b\"",
                        "\"variant\" : \"GPU memory, retest\"",
                        "\"roce_v2\"",
                        "\"kernel\" : null",
                        "\"gbps\" : 52.4288")
                .doesNotContain("\"active\" :");
        assertThat(Json.read(text)).isEqualTo(document);
    }

    @Test
    void skipsNewMembersAndTakesMissingOptionalsAsEmpty() {
        RunDocument document = document();
        String text =
                Json.write(document).replaceAll("\"(kernel|peakGbps|checks|numaNode|redirecting)\"", "\"future$1\"");
        assertThat(Json.read(text)).isEqualTo(document);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"schemaVersion\" : 1 | \"schemaVersion\" : 2 | use a newer rdmabench",
                "\"schemaVersion\" | \"other\" | no schemaVersion",
                "\"summary\" | \"other\" | .summary is missing",
                "\"gbps\" | \"other\" | .links[0].measurements[0].bandwidth.gbps is missing",
                "\"pass\" | \"good\" | .verdict",
                "\"pass\" | pass | damaged or cut short at line 4"
            })
    void namesWhatIsWrong(String old, String replacement, String cause) {
        String text = Json.write(document()).replace(old, replacement);
        assertThatThrownBy(() -> Json.read(text))
                .isInstanceOf(RunException.class)
                .hasMessageContaining(cause);
    }
}
