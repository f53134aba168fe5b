package rdmabench.model;

import java.time.Instant;
import java.util.Optional;

/** Something that happened during a run. */
public record RunEvent(Instant time, PortRef where, Kind kind, String detail) {
    /** Each {@link PortEvent.Kind}, then what a run itself notices. */
    public enum Kind {
        PORT_DOWN,
        PORT_ACTIVE,
        GID_CHANGE,
        LID_CHANGE,
        PKEY_CHANGE,
        SUBNET_MANAGER_CHANGE,
        DEVICE_FATAL,
        COUNTER_CHANGE,
        STALL,
        LINK_BROKEN,
        RECONNECTION
    }

    public static RunEvent of(String host, PortEvent event) {
        String port = event.port() == 0 ? event.device() : AdapterInfo.portName(event.device(), event.port());
        return new RunEvent(
                event.time(),
                new PortRef(host, Optional.of(port)),
                Kind.valueOf(event.kind().name()),
                "");
    }

    public static RunEvent of(Instant time, String host, CounterChange change) {
        return new RunEvent(
                time,
                new PortRef(host, Optional.of(change.port())),
                Kind.COUNTER_CHANGE,
                change.name() + " +" + change.increase());
    }
}
