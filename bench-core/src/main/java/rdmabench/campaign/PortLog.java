package rdmabench.campaign;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import rdmabench.agent.client.Link;
import rdmabench.agent.protocol.Answer;
import rdmabench.diagnosis.BitErrors;
import rdmabench.diagnosis.CounterFindings;
import rdmabench.model.CounterChange;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.Finding;
import rdmabench.model.PortEvent;
import rdmabench.model.RunEvent;

/** Follows one port's counters and events through a run, in bounded memory. Making it reserves the port. */
public final class PortLog {
    private static final int MAX_EVENTS = 200;

    private final Link.End end;
    private final CounterSnapshot first;
    private final List<PortEvent> events = new ArrayList<>();
    private CounterSnapshot latest;

    public PortLog(Link.End end) {
        this.end = end;
        this.first = end.agent().observe(end.info()).counters();
        this.latest = first;
    }

    /** Reads the port. Returns its events since the last time, and the changes of its error and congestion counters. */
    public List<RunEvent> update() {
        Answer.Observation seen = end.agent().observe(end.info());
        String host = end.info().host();
        List<RunEvent> news = new ArrayList<>();
        seen.events().forEach(event -> news.add(RunEvent.of(host, event)));
        seen.counters().changesSince(latest).stream()
                .filter(change -> CounterFindings.isTrouble(change.name()))
                .forEach(change -> news.add(RunEvent.of(Instant.now(), host, change)));
        latest = seen.counters();
        // A storm of one kind of event must not hide another kind.
        seen.events().stream()
                .filter(event ->
                        events.size() < MAX_EVENTS || events.stream().noneMatch(kept -> kept.kind() == event.kind()))
                .forEachOrdered(events::add);
        return news;
    }

    public List<CounterChange> changes() {
        return latest.changesSince(first);
    }

    /** {@code payloadBytes} is what the run moved through the port. */
    public List<Finding> findings(long payloadBytes, boolean flowsCompeted) {
        List<Finding> findings =
                new ArrayList<>(CounterFindings.of(end.info(), first, latest, payloadBytes, flowsCompeted));
        findings.addAll(CounterFindings.ofEvents(end.info(), events));
        return findings;
    }

    /** Empty unless the port's error counters can be read, and did not rise. */
    public OptionalDouble bitErrorRate(long receivedBytes) {
        return BitErrors.bound(first, latest, receivedBytes);
    }

    /** Whether the port's own count shows that these bytes did not leave by its cable. */
    public boolean keptOffTheCable(long sentBytes) {
        return !CounterFindings.sentOnCable(first, latest, sentBytes).orElse(true);
    }
}
