package rdmabench.fabric;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import rdmabench.campaign.Port;
import rdmabench.campaign.PortDirection;
import rdmabench.campaign.PortLog;
import rdmabench.diagnosis.CounterFindings;
import rdmabench.model.CounterChange;
import rdmabench.model.Fault;
import rdmabench.model.Finding;

/** Judges the counters and events of all the ports. */
final class Counters {

    /** A lossy port sees the losses of all its partners, and each of them only its own. */
    private static final double CULPRIT_FACTOR = 1.5;

    private final Map<Port, PortLog> logs;
    private final Evidence evidence;
    private final boolean allMet;
    private final Map<Port, Long> trouble = new HashMap<>();

    Counters(Map<Port, PortLog> logs, Evidence evidence, FabricSpec.Layout pattern) {
        this.allMet = pattern != FabricSpec.Layout.QUICK;
        this.logs = logs;
        this.evidence = evidence;
        logs.forEach((port, log) -> trouble.put(
                port,
                log.changes().stream()
                        .filter(change -> CounterFindings.isTrouble(change.name()))
                        .mapToLong(CounterChange::increase)
                        .max()
                        .orElse(0)));
    }

    /** Both ends count a lost packet, so a port's losses are only noted where another port of its rail explains them. */
    List<Finding> findings(List<Port> rail, Set<Port> blamed) {
        List<Port> suspects = rail.stream().filter(port -> trouble(port) > 0).toList();
        List<Finding> findings = new ArrayList<>();
        for (Port port : rail) {
            for (Finding finding : findings(port)) {
                boolean shared = Fault.isAny(finding, Fault.RETRANSMISSION, Fault.RETRIES_EXCEEDED)
                        && !blamed.contains(port)
                        && suspects.stream()
                                .anyMatch(other -> blamed.contains(other)
                                        ? trouble(other) >= trouble(port)
                                        : outweighs(other, port));
                findings.add(shared ? finding.withSeverity(Finding.Severity.INFO) : finding);
            }
        }
        return findings;
    }

    private List<Finding> findings(Port port) {
        long bytes =
                PortDirection.both(port).stream().mapToLong(evidence::bytes).sum();
        return Optional.ofNullable(logs.get(port))
                .map(log -> log.findings(bytes, true))
                .orElse(List.of());
    }

    private long trouble(Port port) {
        return trouble.getOrDefault(port, 0L);
    }

    /** Only a port that fails can excuse another, or the run would pass. */
    private boolean outweighs(Port other, Port port) {
        boolean met = allMet
                || evidence.partners(port).contains(other)
                || evidence.partners(other).contains(port);
        return met
                && trouble(other) >= CULPRIT_FACTOR * trouble(port)
                && findings(other).stream().anyMatch(finding -> finding.fails() && Fault.RETRANSMISSION.is(finding));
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
