package rdmabench.agent.protocol;

import java.time.Duration;
import rdmabench.spec.Placement;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;

/** What a coordinator asks of an agent. Each command gets one {@link Answer}, not always in order. */
public sealed interface Command {
    /** A step of the test with this number. */
    sealed interface Step extends Command {
        long test();
    }

    /** Comes first. {@code timeout} is how long the coordinator or the link may stay silent. */
    record Hello(int protocol, Duration timeout) implements Command {}

    /**
     * Reads a port's counters and events. Like every command that names a port, it reserves the port for this
     * coordinator.
     */
    record Observe(String device, int port) implements Command {}

    /** Makes one end of a test. Through RDMA CM, the responder then listens for the holder of the secret. */
    record Open(long test, TestPlan plan, Role role, Attachment attachment, Placement.Share processors, String secret)
            implements Command {}

    /** Makes or accepts the connections of a test that uses RDMA CM. */
    record Connect(long test, String responder, int servicePort) implements Step {}

    record SetPeerAddresses(long test, String peer) implements Step {}

    /** Prepares a run. The answer comes when the receives are posted and the loop is compiled. */
    record Arm(long test, int sizeBytes, RunLength length) implements Step {}

    /** Starts the prepared run. The answer comes when the run has ended. */
    record Start(long test) implements Step {}

    /** Takes what an endless run has done since the last sample. */
    record Sample(long test) implements Step {}

    record Close(long test) implements Step {}

    /** Listens on the attachment's address, and discards what the holder of the secret sends. */
    record TcpListen(long test, Attachment attachment, int streams, String secret) implements Command {}

    record TcpSend(
            long test,
            Attachment attachment,
            int streams,
            String secret,
            String receiver,
            int servicePort,
            Duration length)
            implements Command {}
}
