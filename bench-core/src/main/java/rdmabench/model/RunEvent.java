package rdmabench.model;

import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

/**
 * Something that happened during a run.
 *
 * @param kind a {@link PortEvent.Kind} in lower case, {@code counter_change}, {@code stall} or {@code reconnection}
 */
public record RunEvent(Instant time, PortRef where, String kind, String detail) {
    public static RunEvent of(String host, PortEvent event) {
        String port = event.port() == 0 ? event.device() : AdapterInfo.portName(event.device(), event.port());
        return new RunEvent(
                event.time(),
                new PortRef(host, Optional.of(port)),
                event.kind().name().toLowerCase(Locale.ROOT),
                "");
    }

    public static RunEvent of(Instant time, String host, CounterChange change) {
        return new RunEvent(
                time,
                new PortRef(host, Optional.of(change.port())),
                "counter_change",
                change.name() + " +" + change.increase());
    }
}
