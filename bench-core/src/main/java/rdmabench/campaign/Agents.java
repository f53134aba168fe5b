package rdmabench.campaign;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import rdmabench.agent.client.Agent;
import rdmabench.agent.client.Link;
import rdmabench.agent.protocol.AgentException;
import rdmabench.diagnosis.Expectations;
import rdmabench.model.Finding;
import rdmabench.model.PortChoice;
import rdmabench.model.RunEvent;
import rdmabench.model.TrafficClass;
import rdmabench.os.Resource;
import rdmabench.os.RunException;
import rdmabench.spec.MemorySpec;

/** The testbed of real hosts. Closing it ends their agents. */
public final class Agents implements Testbed, Resource {
    /** More logins at once would slow each other down past the timeout. */
    private static final int STARTING_AT_ONCE = 32;

    private final List<Contact> hosts;
    private final TrafficClass traffic;
    private final Consumer<Progress> progress;
    private final ConcurrentWrites writes;
    private final LinkHistory history = new LinkHistory();
    private final Map<Integer, Agent> agents = new ConcurrentHashMap<>();
    private final Map<String, String> losses = new ConcurrentHashMap<>();
    private final Map<Port, PortLog> logs = new ConcurrentHashMap<>();
    private volatile boolean closed;

    /** A host as the user named it, and how to start or reach its agent. */
    public record Contact(String name, Supplier<Agent> agent) {}

    public Agents(List<Contact> hosts, TrafficClass traffic, Expectations expectations, Consumer<Progress> progress) {
        this.hosts = hosts;
        this.traffic = traffic;
        this.progress = progress;
        this.writes = new ConcurrentWrites(this, expectations);
    }

    @Override
    public List<Site> reach() {
        Semaphore starting = new Semaphore(STARTING_AT_ONCE);
        AtomicInteger tried = new AtomicInteger();
        return each(IntStream.range(0, hosts.size()).boxed().toList(), index -> {
            starting.acquireUninterruptibly();
            try {
                return Optional.of(reach(index));
            } finally {
                starting.release();
                progress.accept(new Progress(
                        Progress.Stage.REACHING_HOSTS,
                        "Reaching the hosts: " + tried.incrementAndGet() + " of " + hosts.size()));
            }
        });
    }

    private Site reach(int index) {
        Contact host = hosts.get(index);
        try {
            if (!closed) {
                Agent agent = host.agent().get();
                agents.put(index, agent);
                if (closed) {
                    agent.close();
                }
                return new Site(host.name(), Optional.of(agent.inventory()), Link.ports(agent, PortChoice.ANY));
            }
        } catch (AgentException e) {
            lose(e);
        }
        return new Site(host.name(), Optional.empty(), List.of());
    }

    TestedLink tested(DirectedPair pair) {
        return new TestedLink(
                pair,
                Link.between(
                        agent(pair.from()),
                        pair.from().end(),
                        agent(pair.to()),
                        pair.to().end(),
                        traffic),
                history);
    }

    private Agent agent(Port port) {
        return requireNonNull(agents.get(port.host));
    }

    @Override
    public void watch(List<Port> ports) {
        each(
                ports,
                port -> Optional.ofNullable(
                        logs.put(port, new PortLog(new Link.End(agent(port), port.end(), Optional.empty())))));
    }

    @Override
    public List<Reading> write(List<DirectedPair> pairs, Load load, MemorySpec.Location memory) {
        return writes.run(pairs, load, memory);
    }

    @Override
    public Optional<String> loss(String host) {
        return Optional.ofNullable(losses.get(host));
    }

    @Override
    public void requireAll() {
        hosts.forEach(host -> loss(host.name()).ifPresent(cause -> {
            throw new RunException(cause);
        }));
    }

    @Override
    public List<Finding> warnings() {
        return history.warnings();
    }

    @Override
    public Map<Port, PortLog> readPorts(Collection<Port> ports, Consumer<RunEvent> events) {
        Map<Port, PortLog> wanted = new LinkedHashMap<>();
        ports.forEach(port -> Optional.ofNullable(logs.get(port)).ifPresent(log -> wanted.put(port, log)));
        each(List.copyOf(wanted.values()), log -> Optional.of(log.update())).forEach(news -> news.forEach(events));
        return wanted;
    }

    private void lose(AgentException e) {
        if (losses.putIfAbsent(e.host(), String.valueOf(e.getMessage())) == null) {
            agents.values().stream()
                    .filter(agent -> agent.host().equals(e.host()))
                    .forEach(Agent::close);
        }
    }

    /** Works on all the items at once, and returns the results in their order. An agent that cannot go on is dropped. */
    <T, R> List<R> each(List<T> items, Function<T, Optional<R>> work) {
        List<CompletableFuture<Optional<R>>> results = items.stream()
                .map(item -> CompletableFuture.supplyAsync(
                        () -> {
                            try {
                                return work.apply(item);
                            } catch (AgentException e) {
                                lose(e);
                                return Optional.<R>empty();
                            }
                        },
                        Thread::startVirtualThread))
                .toList();
        try {
            CompletableFuture.allOf(results.toArray(CompletableFuture[]::new)).get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Agent.Interrupted();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        }
        return results.stream().flatMap(result -> result.join().stream()).toList();
    }

    @Override
    public void close() {
        closed = true;
        agents.values().forEach(Agent::close);
    }
}
