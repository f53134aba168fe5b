package rdmabench.soak;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rdmabench.agent.client.Agent;
import rdmabench.agent.client.Link;
import rdmabench.campaign.Campaign;
import rdmabench.campaign.DirectedPair;
import rdmabench.campaign.LinkRun;
import rdmabench.campaign.Progress;
import rdmabench.campaign.Reading;
import rdmabench.campaign.Testbed;
import rdmabench.campaign.TwoHostPlan;
import rdmabench.model.Ceiling;
import rdmabench.model.Fault;
import rdmabench.model.Flow;
import rdmabench.model.RunEvent;
import rdmabench.os.Clock;
import rdmabench.os.CloseStack;
import rdmabench.os.Deadline;
import rdmabench.spec.MemorySpec;

/**
 * The traffic of {@code soak}. All links run at once, in both directions. Unverified writes fill each link, verified writes beside
 * them find corrupt data, and short bursts of reads give the latency under load.
 */
public final class Soak implements TwoHostPlan.Traffic {
    /** How long a rate is watched before the first interval. */
    private static final Duration TRIAL_RUN = Duration.ofMillis(200);

    /** How often the links are checked for a break. */
    private static final Duration TICK = Duration.ofMillis(50);

    private final SoakSpec spec;
    private final Testbed testbed;
    private final Listener listener;
    private List<SoakedLink> links = List.of();
    private @Nullable SoakLog log;

    /** Receives the soak's intervals and events as they happen. */
    public interface Listener {
        /** Called once, before the first interval. */
        void started(List<Link> links);

        void interval(Interval interval);

        void event(RunEvent event);
    }

    public Soak(SoakSpec spec, Testbed testbed, Listener listener) {
        this.spec = spec;
        this.testbed = testbed;
        this.listener = listener;
    }

    @Override
    public void run(Campaign campaign, List<LinkRun> runs) {
        campaign.begin("the soak");
        Queue<RunEvent> events = new ConcurrentLinkedQueue<>();
        links = runs.stream()
                .map(run -> new SoakedLink(run, logOf(run, events::add), runs.size()))
                .toList();
        Runnable publish = () -> {
            for (RunEvent event = events.poll(); event != null; event = events.poll()) {
                campaign.event(event);
                listener.event(event);
            }
        };
        try (CloseStack running = new CloseStack()) {
            links.forEach(running::push);
            prepare();
            campaign.showProgress(Progress.NONE);
            soak(campaign, publish);
        } finally {
            publish.run();
            links.forEach(SoakedLink::record);
        }
    }

    private LinkLog logOf(LinkRun run, Consumer<RunEvent> events) {
        List<DirectionLog> directions = Stream.of(Flow.A_TO_B, Flow.B_TO_A)
                .map(flow -> {
                    Link link = run.tested(flow).link();
                    return new DirectionLog(flow, link.a().info(), link.b().info(), run.judge(flow));
                })
                .toList();
        return new LinkLog(directions, run.link().roundTrip(), spec, Clock.SYSTEM, events);
    }

    private List<SoakedLink> alive() {
        return links.stream().filter(link -> !link.hasFailed()).toList();
    }

    private List<LinkLog> logs() {
        return links.stream().map(link -> link.log).toList();
    }

    /** Does the work on all links at once, so that a distant peer's answers do not add up. */
    private void onEach(Consumer<SoakedLink> work) {
        List<SoakedLink> alive = alive();
        var _ = alive.stream()
                .gather(Gatherers.mapConcurrent(Math.max(1, alive.size()), link -> {
                    work.accept(link);
                    return link;
                }))
                .toList();
    }

    /** Brings each link to its full load, and finds out whether its adapters carry less in two-way traffic. */
    private void prepare() {
        Map<LinkLog, List<Sample>> trial;
        boolean grown;
        do {
            trial = trialRun();
            grown = false;
            for (SoakedLink link : alive()) {
                grown |= link.stopIfOutgrown(requireNonNull(trial.get(link.log)));
            }
        } while (grown);
        // The first figure may be low by chance, and a second one costs less than the one-way test.
        if (needsOneWayTest(trial) && needsOneWayTest(trialRun())) {
            links.forEach(SoakedLink::close);
            testOneWay(Flow.A_TO_B);
            testOneWay(Flow.B_TO_A);
            trialRun();
        }
    }

    /** Starts the links that are stopped, and returns a short sample of each that works. */
    private Map<LinkLog, List<Sample>> trialRun() {
        alive().forEach(link -> link.attempt(link::start));
        sampleAll();
        sleep(TRIAL_RUN);
        return sampleAll();
    }

    private Map<LinkLog, List<Sample>> sampleAll() {
        Map<LinkLog, List<Sample>> samples = new ConcurrentHashMap<>();
        onEach(link -> link.attempt(() -> {
            List<Sample> both = link.sample();
            link.log.noteStalls(both);
            samples.put(link.log, both);
        }));
        return samples;
    }

    private boolean needsOneWayTest(Map<LinkLog, List<Sample>> trial) {
        List<LinkLog> running = logs().stream().filter(trial::containsKey).toList();
        ToDoubleBiFunction<LinkLog, Integer> gbps =
                (link, side) -> requireNonNull(trial.get(link)).get(side).gbps();
        Iterator<Optional<Ceiling>> shares = SoakLog.shares(running, gbps).iterator();
        boolean needed = false;
        for (LinkLog link : running) {
            for (int side = 0; side < link.directions.size(); side++) {
                needed |= link.directions.get(side).needsOneWayTest(gbps.applyAsDouble(link, side), shares.next());
            }
        }
        return needed;
    }

    /** The links run together, so that a host which is too slow for all of them is not excused. */
    private void testOneWay(Flow flow) {
        Map<DirectedPair, SoakedLink> byPair = alive().stream()
                .collect(Collectors.toMap(
                        link -> link.run.tested(flow).pair(), link -> link, (first, _) -> first, LinkedHashMap::new));
        Testbed.Load load = byPair.size() == 1 ? Testbed.Load.ALONE : Testbed.Load.TOGETHER;
        for (Reading reading : testbed.write(List.copyOf(byPair.keySet()), load, MemorySpec.DEFAULT.location())) {
            SoakedLink link = requireNonNull(byPair.get(reading.pair()));
            // The link's run reports a stall itself.
            reading.failure().filter(failure -> !Fault.STALL.is(failure)).ifPresent(link::fail);
            if (reading.isGood()) {
                link.log.directions.get(flow == Flow.A_TO_B ? 0 : 1).passedOneWay(reading.gbps());
            }
        }
    }

    private void soak(Campaign campaign, Runnable publishEvents) {
        if (alive().isEmpty()) {
            return;
        }
        listener.started(links.stream().map(link -> link.run.link()).toList());
        sampleAll();
        SoakLog history = new SoakLog(spec, Clock.SYSTEM, logs());
        log = history;
        for (int turn = 0; !history.isOver() && !alive().isEmpty(); turn++) {
            Deadline end = Deadline.after(history.nextInterval());
            try {
                // The reads keep a CPU busy, so the links take turns.
                alive().get(turn % alive().size()).startReads();
                while (!end.hasPassed() && !alive().isEmpty()) {
                    sleep(Duration.ofMillis(Math.min(TICK.toMillis(), end.remainingMillis())));
                    alive().forEach(SoakedLink::supervise);
                    publishEvents.run();
                }
            } catch (Agent.Interrupted e) {
                // The report covers the part of an interval too.
                Thread.interrupted();
                try {
                    endInterval(history);
                } finally {
                    Thread.currentThread().interrupt();
                }
                throw e;
            }
            endInterval(history);
            publishEvents.run();
            campaign.readPorts().forEach(listener::event);
        }
    }

    private void endInterval(SoakLog history) {
        onEach(link -> link.endInterval(spec.interval()));
        listener.interval(history.endInterval());
    }

    private static void sleep(Duration time) {
        Deadline.after(time).await();
        if (Thread.currentThread().isInterrupted()) {
            throw new Agent.Interrupted();
        }
    }

    @Override
    public String summary(List<LinkRun> runs) {
        return requireNonNull(log).summary();
    }
}
