package rdmabench.fabric;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Set;
import rdmabench.campaign.Port;
import rdmabench.campaign.PortDirection;
import rdmabench.campaign.PortLog;
import rdmabench.diagnosis.SharedLosses;
import rdmabench.model.Finding;

/** What the counters and events of all the ports show. */
final class Counters {
    private final Map<Port, PortLog> logs;
    private final Evidence evidence;

    Counters(Map<Port, PortLog> logs, Evidence evidence) {
        this.logs = logs;
        this.evidence = evidence;
    }

    List<Finding> findings(List<Port> rail, Set<Port> blamed, FabricSpec.Layout pattern) {
        return SharedLosses.of(
                rail.stream()
                        .filter(logs::containsKey)
                        .map(port -> counted(port, blamed.contains(port)))
                        .toList(),
                pattern != FabricSpec.Layout.QUICK);
    }

    private SharedLosses.Counted counted(Port port, boolean blamed) {
        PortLog log = requireNonNull(logs.get(port));
        long bytes =
                PortDirection.both(port).stream().mapToLong(evidence::bytes).sum();
        return new SharedLosses.Counted(
                port.ref(),
                log.findings(bytes, true),
                SharedLosses.worstIncrease(log.changes()),
                blamed,
                evidence.partners(port).stream().map(Port::ref).toList());
    }

    /** Whether the port met only its own card, which looped the traffic back. */
    boolean stayedInOneCard(Port port) {
        PortLog log = logs.get(port);
        long sent = evidence.bytes(new PortDirection(port, true));
        boolean uncounted = log != null && log.keptOffTheCable(sent);
        return sent > 0
                && !evidence.partners(port).isEmpty()
                && evidence.partners(port).stream()
                        .map(Port::end)
                        .allMatch(other -> port.end().mayShareCableWith(other)
                                || (uncounted && port.end().isOnCardOf(other)));
    }
}
