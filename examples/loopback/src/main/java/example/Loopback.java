package example;

import rdmabench.endpoint.Adapter;
import rdmabench.endpoint.AddressLink;
import rdmabench.endpoint.Endpoint;
import rdmabench.endpoint.LinkTerms;
import rdmabench.endpoint.Oversight;
import rdmabench.result.Throughput;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.PortSpec;
import rdmabench.spec.QueueRequest;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;

/** Measures writes from port 1 of the device that its argument names back to the same port. */
public final class Loopback {
    private static final int SIZE_BYTES = 1 << 20;

    private Loopback() {}

    public static void main(String[] device) {
        Workload writes = Workload.of(Operation.WRITE, Metric.BANDWIDTH, SIZE_BYTES, new RunLength.Counted(1000));
        TestSpec test = TestSpec.of(writes, new QueueRequest());
        try (Adapter adapter = Adapter.open(PortSpec.of(device[0], 1));
                Endpoint target = Endpoint.open(adapter, test, Role.RESPONDER, LinkTerms.of(adapter));
                Endpoint source = Endpoint.open(adapter, test, Role.INITIATOR, LinkTerms.of(adapter))) {
            AddressLink inward = AddressLink.open(target);
            AddressLink outward = AddressLink.open(source);
            inward.connect(outward.addresses());
            outward.connect(inward.addresses());
            Throughput sent =
                    source.measureBandwidth(SIZE_BYTES, Oversight.NONE).sent().orElseThrow();
            System.out.println(Math.round(sent.bytesPerSecond() * Byte.SIZE / 1e9) + " Gb/s");
        }
    }
}
