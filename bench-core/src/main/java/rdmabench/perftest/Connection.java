package rdmabench.perftest;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import rdmabench.endpoint.Adapter;
import rdmabench.endpoint.Endpoint;
import rdmabench.endpoint.LinkTerms;
import rdmabench.endpoint.LocalPort;
import rdmabench.endpoint.QpAddress;
import rdmabench.memory.GpuBuffer;
import rdmabench.memory.GpuDevice;
import rdmabench.spec.LinkLayer;
import rdmabench.spec.TestSpec;

/**
 * The settings that the two ends agreed on, for the banner.
 *
 * @param test the test as it runs, which for datagrams may have a smaller size than was asked
 * @param gidIndexes one for each port, or none where no routing header is used
 */
public record Connection(
        TestSpec test,
        String device,
        int port,
        boolean iwarp,
        LinkLayer linkLayer,
        int mtuBytes,
        List<Integer> gidIndexes,
        int inlineBytes,
        int outstandingReads,
        List<QpAddress> local,
        List<QpAddress> remote,
        Optional<OnGpu> gpu) {
    /** A buffer in GPU memory. With a region for each queue pair, it is the first one's. */
    public record OnGpu(GpuDevice device, long address, long bytes) {}

    static Connection of(
            TestSpec test,
            Adapter adapter,
            LinkTerms terms,
            int mtuBytes,
            Endpoint endpoint,
            List<QpAddress> local,
            List<QpAddress> remote) {
        List<Integer> gidIndexes = new ArrayList<>();
        for (LocalPort port : terms.usesGid() ? adapter.ports() : List.<LocalPort>of()) {
            gidIndexes.add(port.gid().index());
        }
        LocalPort port = adapter.firstPort();
        return new Connection(
                test,
                adapter.device().name(),
                port.number(),
                adapter.device().isIwarp(),
                port.linkLayer(),
                mtuBytes,
                gidIndexes,
                endpoint.inlineBytes(),
                endpoint.outstandingReads(),
                local,
                remote,
                endpoint.firstBuffer() instanceof GpuBuffer buffer
                        ? Optional.of(new OnGpu(
                                buffer.device(),
                                buffer.memory().address(),
                                buffer.memory().byteSize()))
                        : Optional.empty());
    }
}
