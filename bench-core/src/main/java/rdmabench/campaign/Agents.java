package rdmabench.campaign;

import static java.util.Objects.requireNonNull;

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
import rdmabench.agent.client.Agent;
import rdmabench.agent.client.Link;
import rdmabench.agent.launch.Host;
import rdmabench.agent.protocol.AgentException;
import rdmabench.agent.protocol.TrafficClass;
import rdmabench.diagnosis.Expectations;
import rdmabench.model.PortChoice;
import rdmabench.model.RunEvent;
import rdmabench.os.Resource;
import rdmabench.spec.MemorySpec;

/** The testbed of real hosts. Closing it ends their agents. */
public final class Agents implements Testbed, Resource {
    /** More clients starting at once would starve each other past the timeout. */
    private static final int STARTING_AT_ONCE = 32;

    private final List<Host> hosts;
    private final Function<Host, Agent> launcher;
    private final TrafficClass traffic;
    private final Consumer<String> progress;
    private final ConcurrentWrites writes;
    private final Map<String, Agent> agents = new ConcurrentHashMap<>();
    private final Map<String, String> losses = new ConcurrentHashMap<>();
    private final Map<Port, PortLog> logs = new ConcurrentHashMap<>();
    private volatile boolean closed;

    public Agents(
            List<Host> hosts,
            Function<Host, Agent> launcher,
            TrafficClass traffic,
            Expectations expectations,
            Consumer<String> progress) {
        this.hosts = hosts;
        this.launcher = launcher;
        this.traffic = traffic;
        this.progress = progress;
        this.writes = new ConcurrentWrites(this, expectations);
    }

    @Override
    public List<Site> reach() {
        Semaphore starting = new Semaphore(STARTING_AT_ONCE);
        AtomicInteger tried = new AtomicInteger();
        return each(hosts, host -> {
            starting.acquireUninterruptibly();
            try {
                return Optional.of(reach(host));
            } finally {
                starting.release();
                progress.accept("Reaching the hosts: " + tried.incrementAndGet() + " of " + hosts.size());
            }
        });
    }

    private Site reach(Host host) {
        try {
            if (!closed) {
                Agent agent = launcher.apply(host);
                agents.put(host.name(), agent);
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

    @Override
    public Link link(DirectedPair way) {
        return Link.between(agent(way.from()), choice(way.from()), agent(way.to()), choice(way.to()), traffic);
    }

    private Agent agent(Port port) {
        return requireNonNull(agents.get(port.end().host()));
    }

    private static PortChoice choice(Port port) {
        return PortChoice.of(port.end().adapter().name(), port.end().port().number());
    }

    @Override
    public void watch(List<Port> ports) {
        each(
                ports,
                port -> Optional.ofNullable(
                        logs.put(port, new PortLog(new Link.End(agent(port), port.end(), Optional.empty())))));
    }

    @Override
    public List<Reading> write(List<DirectedPair> ways, Load load, MemorySpec.Location memory) {
        return writes.run(ways, load, memory);
    }

    @Override
    public Optional<String> loss(String host) {
        return Optional.ofNullable(losses.get(host));
    }

    @Override
    public Map<Port, PortLog> readPorts(Consumer<RunEvent> events) {
        each(List.copyOf(logs.values()), log -> Optional.of(log.update())).forEach(news -> news.forEach(events));
        return logs;
    }

    private void lose(AgentException e) {
        losses.putIfAbsent(e.host(), String.valueOf(e.getMessage()));
        Optional.ofNullable(agents.get(e.host())).ifPresent(Agent::close);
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
