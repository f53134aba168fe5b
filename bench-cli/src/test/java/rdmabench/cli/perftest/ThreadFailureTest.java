package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.Rig;
import rdmabench.control.PeerState;
import rdmabench.endpoint.Adapter;
import rdmabench.endpoint.AddressLink;
import rdmabench.endpoint.Endpoint;
import rdmabench.endpoint.LinkTerms;
import rdmabench.endpoint.Oversight;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.Placement;
import rdmabench.spec.PortSpec;
import rdmabench.spec.QueueRequest;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;

/** Uses the library directly, because no command line makes a thread throw an {@link Error}. */
@Tag("ideal")
@Timeout(30)
class ThreadFailureTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anErrorEndsAnEndlessRun(boolean beforeTheStart) {
        Error error = new StackOverflowError();
        Oversight failing = new Oversight() {
            @Override
            public void ready() {
                if (beforeTheStart) {
                    throw error;
                }
            }

            @Override
            public PeerState peerState() {
                throw error;
            }
        };
        QueueRequest queues = new QueueRequest();
        queues.qps = 2;
        int threads = Math.min(2, Runtime.getRuntime().availableProcessors());
        TestSpec test = TestSpec.of(
                        Workload.of(
                                Operation.WRITE, Metric.BANDWIDTH, 64, new RunLength.Endless(Duration.ofSeconds(1))),
                        queues)
                .withPlacement(new Placement(threads, List.of(), OptionalInt.empty(), false, Placement.Share.ALL));
        try (Adapter adapter = Adapter.open(PortSpec.of(Rig.IDEAL.clientDevice, 1));
                Endpoint target = Endpoint.open(
                        adapter, test.withPlacement(Placement.DEFAULT), Role.RESPONDER, LinkTerms.of(adapter));
                Endpoint endpoint = Endpoint.open(adapter, test, Role.INITIATOR, LinkTerms.of(adapter))) {
            AddressLink inward = AddressLink.open(target);
            AddressLink outward = AddressLink.open(endpoint);
            inward.connect(outward.addresses());
            outward.connect(inward.addresses());

            assertThatThrownBy(() -> endpoint.measureBandwidth(64, failing)).isSameAs(error);
        }
    }
}
