package rdmabench.jmh;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import rdmabench.os.CloseStack;

/** What every benchmark starts from: two connected ends on this host. Choose their ports with {@code -p device=...}. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 1, jvmArgsPrepend = "--enable-native-access=ALL-UNNAMED")
public abstract class VerbsBenchmark {
    /** {@code DEVICE} or {@code DEVICE:PORT}; empty for the first device. */
    @Param("")
    public String device;

    /** The peer's port. Empty means the same port. */
    @Param("")
    public String peerDevice;

    final CloseStack owned = new CloseStack();
    End near;
    End far;

    @Setup
    public void connect() throws IOException {
        near = new End(device, owned);
        far = new End(peerDevice.isEmpty() ? device : peerDevice, owned);
        near.connectTo(far);
        far.connectTo(near);
        prepare();
    }

    /** Runs once the ends are connected. JMH does not order set-up methods, so this is not one. */
    void prepare() throws IOException {}

    @TearDown
    public void release() {
        owned.close();
    }
}
