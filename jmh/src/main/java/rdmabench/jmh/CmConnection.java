package rdmabench.jmh;

import static rdmabench.spec.InvalidSpecException.require;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import rdmabench.control.CmChannel;
import rdmabench.control.CmDialer;
import rdmabench.endpoint.LocalPort;
import rdmabench.spec.LinkLayer;
import rdmabench.spec.PathSpec;
import rdmabench.spec.TestSpec;
import rdmabench.verbs.CmId;

/** A whole RDMA CM connection: address, route, queues, handshake and teardown. */
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class CmConnection extends VerbsBenchmark {
    /** The peer's IP address. If empty, it comes from a RoCE port's GID. */
    @Param("")
    public String address;

    @Param("18517")
    public int port;

    private CmId listener;
    private CmDialer dialer;
    private ExecutorService server;

    @Override
    void prepare() throws UnknownHostException {
        LocalPort farPort = far.adapter.firstPort();
        require(
                !address.isEmpty() || farPort.linkLayer() == LinkLayer.ETHERNET,
                "on InfiniBand, give the port's IP address with -p address=...");
        InetSocketAddress remote = new InetSocketAddress(
                address.isEmpty() ? farPort.gid().gid().toAddress() : InetAddress.getByName(address), port);
        listener = owned.push(CmId.listenOn(remote, false, 1));
        dialer = new CmDialer(remote, Optional.empty(), PathSpec.DEFAULT);
        server = Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory());
        owned.defer(server::shutdownNow);
    }

    @Benchmark
    public void connectAndClose() throws InterruptedException, ExecutionException {
        Future<CmChannel> accepted =
                server.submit(() -> CmChannel.accept(listener, PathSpec.DEFAULT, TestSpec.DEFAULT_TIMEOUT));
        try (CmChannel client = CmChannel.connect(dialer, TestSpec.DEFAULT_TIMEOUT)) {
            accepted.get().close();
        }
    }
}
