package rdmabench.agent.server;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import rdmabench.agent.protocol.PortBusyException;
import rdmabench.os.Resource;

/** Reserves each port of a server for one coordinator at a time. */
final class PortClaims {
    /** A coordinator that has just ended may still be giving its port back. */
    private static final long HANDOVER_MILLIS = 1000;

    private final Map<String, Semaphore> ports = new ConcurrentHashMap<>();

    /** The port must exist, so that a peer cannot fill the table. */
    Resource claim(String port) {
        Semaphore free = ports.computeIfAbsent(port, _ -> new Semaphore(1));
        try {
            if (free.tryAcquire(HANDOVER_MILLIS, TimeUnit.MILLISECONDS)) {
                return free::release;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new PortBusyException(port);
    }
}
