package rdmabench.control;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import rdmabench.os.CloseStack;
import rdmabench.os.Deadline;
import rdmabench.os.RunException;
import rdmabench.spec.PathSpec;
import rdmabench.verbs.CmId;

/** Makes RDMA CM connections to one address. */
public record CmDialer(InetSocketAddress remote, Optional<InetAddress> source, PathSpec path) {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(20);

    /** A new id with its route resolved, ready for a queue pair. */
    public CmId resolve(boolean datagrams, Deadline deadline) {
        try (CloseStack owned = new CloseStack()) {
            CmId id = owned.push(CmId.create(datagrams));
            if (path.trafficClass() != 0) {
                id.setTypeOfService(path.trafficClass());
            }
            id.resolve(source, remote, deadline);
            if (!datagrams) {
                id.setAckTimeout(path.ackTimeout());
            }
            owned.transfer();
            return id;
        }
    }

    /** Repeats an attempt while it is rejected. A C server starts to listen only after it has said that it is ready. */
    public <T> T retrying(Deadline deadline, Supplier<T> attempt) {
        while (true) {
            try {
                return attempt.get();
            } catch (CmId.RejectedException e) {
                Deadline.after(RETRY_PAUSE).await();
                if (deadline.remainingMillis() <= 5 * RETRY_PAUSE.toMillis()) {
                    throw new RunException(
                            "Couldn't connect to " + remote.getHostString() + ":" + remote.getPort() + " within "
                                    + deadline + "; check that the server is running, with the same -R or -z. "
                                    + e.getMessage(),
                            e);
                }
            }
        }
    }
}
