package rdmabench.model;

import java.time.Instant;

/**
 * An asynchronous event of an adapter.
 *
 * @param port 0 where it concerns the whole device
 */
public record PortEvent(Instant time, String device, int port, Kind kind) {
    /** What happened. */
    public enum Kind {
        PORT_DOWN,
        PORT_ACTIVE,
        GID_CHANGE,
        LID_CHANGE,
        PKEY_CHANGE,
        SUBNET_MANAGER_CHANGE,
        DEVICE_FATAL
    }
}
