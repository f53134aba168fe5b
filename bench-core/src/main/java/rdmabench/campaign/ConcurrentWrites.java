package rdmabench.campaign;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.Trial;
import rdmabench.agent.client.TrialException;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.diagnosis.Expectations;
import rdmabench.diagnosis.FailureDiagnosis;
import rdmabench.diagnosis.Judge;
import rdmabench.diagnosis.SharedCeilings;
import rdmabench.model.Bandwidth;
import rdmabench.model.Ceiling;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.os.CloseStack;
import rdmabench.os.Deadline;
import rdmabench.result.SteadyRun;
import rdmabench.result.Throughput;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.Operation;
import rdmabench.spec.RunLength;

/** Runs large writes on many links at the same time. */
final class ConcurrentWrites {
    private static final Duration WINDOW = Duration.ofMillis(250);
    private static final Duration INCAST_SETTLING = Duration.ofMillis(300);
    private static final Duration INCAST_WINDOW = Duration.ofSeconds(1);
    private static final RunLength INCAST_RUN = new RunLength.Endless(Duration.ofMillis(20));

    private final Agents agents;
    private final Expectations expectations;

    /** One pair, from its set-up to its reading. */
    private final class Attempt {
        final TestedLink tested;
        final MemorySpec.Location memory;
        final CloseStack owned = new CloseStack();
        Judge judge;

        @Nullable
        BandwidthTest counted;

        @Nullable
        Trial endless;

        Optional<Rate> rate = Optional.empty();
        Optional<Finding> failure = Optional.empty();

        /** Whether the host's other links hardly ran at the same time, so that the rate is only a lower limit. */
        boolean ranApart;

        Attempt(DirectedPair pair, MemorySpec.Location memory) {
            this.tested = agents.tested(pair);
            this.memory = memory;
            judge = new Judge(tested.link().a().info(), tested.link().b().info(), expectations).forMemory(memory);
        }

        /** Does nothing once a step has failed. */
        Optional<Attempt> step(Consumer<Attempt> work) {
            try (CloseStack onLoss = new CloseStack()) {
                onLoss.push(owned);
                if (failure.isEmpty()) {
                    work.accept(this);
                }
                onLoss.transfer();
            } catch (TrialException e) {
                failure = Optional.of(FailureDiagnosis.of(e.failure(), "the write test"));
                tested.history().noteFailure(tested.pair());
            }
            return Optional.of(this);
        }

        double gbps() {
            return rate.map(Rate::gbps).orElse(0.0);
        }

        Reading reading() {
            rate.ifPresent(measured -> tested.noteRate(measured.plan(), measured.gbps()));
            Optional<Finding> fault = failure.or(tested::stall);
            return new Reading(
                    tested.pair(),
                    tested.link(),
                    judge,
                    rate.filter(_ -> fault.isEmpty()).map(measured -> measured.measurement(Flow.A_TO_B)),
                    fault,
                    ranApart
                            || rate.filter(measured -> measured.isSpoiled(judge.passMarkGbps()))
                                    .isPresent());
        }
    }

    ConcurrentWrites(Agents agents, Expectations expectations) {
        this.agents = agents;
        this.expectations = expectations;
    }

    List<Reading> run(List<DirectedPair> pairs, Testbed.Load load, MemorySpec.Location memory) {
        Map<Integer, Long> linksByHost = pairs.stream()
                .flatMap(pair -> Stream.of(pair.from().host, pair.to().host).distinct())
                .collect(Collectors.groupingBy(host -> host, Collectors.counting()));
        List<Attempt> attempts = agents.each(
                pairs,
                pair -> new Attempt(pair, memory).step(attempt -> {
                    if (load == Testbed.Load.ALONE || load == Testbed.Load.PROBE || !attempt.tested.isProbed()) {
                        attempt.failure = Probes.oneWay(attempt.tested);
                    }
                    long links = Math.max(
                            linksByHost.getOrDefault(pair.from().host, 1L),
                            linksByHost.getOrDefault(pair.to().host, 1L));
                    if (attempt.failure.isEmpty()) {
                        switch (load) {
                            case PROBE -> {}
                            case ALONE ->
                                attempt.rate = Optional.of(Bandwidths.writes(
                                        attempt.tested, memory, WINDOW, attempt.judge.passMarkGbps()));
                            case TOGETHER -> arm(attempt, plan(attempt, links));
                            case INCAST ->
                                armEndless(attempt, plan(attempt, links).lasting(INCAST_RUN));
                        }
                    }
                }));
        for (Attempt attempt : attempts) {
            if (attempt.failure.isEmpty()) {
                Optional.ofNullable(attempt.counted).ifPresent(BandwidthTest::start);
                Optional.ofNullable(attempt.endless).ifPresent(Trial::start);
            }
        }
        // No test is closed before all have been read, because closing takes CPU time from the others.
        attempts = agents.each(
                attempts,
                attempt -> attempt.step(
                        switch (load) {
                            case PROBE, ALONE -> _ -> {};
                            case TOGETHER -> ConcurrentWrites::finish;
                            case INCAST -> ConcurrentWrites::sample;
                        }));
        attempts = agents.each(attempts, attempt -> {
            attempt.owned.close();
            return Optional.of(attempt);
        });
        if (load == Testbed.Load.TOGETHER) {
            attempts.stream()
                    .filter(attempt -> attempt.rate.isPresent())
                    .collect(Collectors.groupingBy(
                            attempt -> attempt.tested.pair().from().host))
                    .values()
                    .stream()
                    .filter(ofHost -> ofHost.size() > 1)
                    .forEach(ConcurrentWrites::keepSharedTime);
            divideSharedLimits(attempts);
        }
        return attempts.stream().map(Attempt::reading).toList();
    }

    /** The runs of one host have one clock. */
    private static void keepSharedTime(List<Attempt> ofHost) {
        List<SteadyRun> runs = ofHost.stream()
                .map(attempt -> requireNonNull(attempt.counted).steady())
                .toList();
        SharedTime.of(runs, ofHost.stream().mapToDouble(Attempt::gbps).sum()).ifPresent(shared -> {
            for (int i = 0; i < ofHost.size(); i++) {
                Attempt attempt = ofHost.get(i);
                attempt.ranApart = !shared.overlapped() && attempt.gbps() >= attempt.judge.passMarkGbps();
                attempt.rate = Optional.of(
                        attempt.rate.orElseThrow().with(shared.rates().get(i)));
            }
        });
    }

    private static void divideSharedLimits(List<Attempt> attempts) {
        List<Optional<Ceiling>> shares = SharedCeilings.of(attempts.stream()
                .map(attempt -> new SharedCeilings.Load(
                        attempt.tested.link().a().info(),
                        attempt.tested.link().b().info(),
                        attempt.gbps()))
                .toList());
        for (int i = 0; i < attempts.size(); i++) {
            Attempt attempt = attempts.get(i);
            shares.get(i).ifPresent(share -> attempt.judge = attempt.judge.sharing(share));
        }
    }

    /** The links that one host loads at once divide its locked memory. */
    private static TestPlan plan(Attempt attempt, long linksOfHost) {
        Link link = attempt.tested.link();
        TestPlan plan = Plans.large(
                        link,
                        Operation.WRITE,
                        new Plans.Shape(false, attempt.tested.history().needsWide(), Plans.LOCKED_BYTES / linksOfHost))
                .in(attempt.memory);
        return link.isSoftware() ? plan : plan.with(TestPlan.Trait.SLEEPS);
    }

    /** The runs are sized to end at about the same time. */
    private static void arm(Attempt attempt, TestPlan plan) {
        BandwidthTest test = attempt.owned.push(new BandwidthTest(attempt.tested, plan));
        attempt.counted = test;
        test.expect(attempt.tested.history().lastGbps(attempt.tested.pair()));
        test.arm(WINDOW);
    }

    private static void finish(Attempt attempt) {
        attempt.rate = Optional.of(requireNonNull(attempt.counted).finish());
        attempt.tested.history().noteRate(attempt.tested.pair(), attempt.gbps());
    }

    private static void armEndless(Attempt attempt, TestPlan plan) {
        Trial trial = attempt.owned.push(attempt.tested.open(plan));
        attempt.endless = trial;
        trial.arm(plan.sizeBytes(), INCAST_RUN);
    }

    private static void sample(Attempt attempt) {
        Trial trial = requireNonNull(attempt.endless);
        sampleAfter(trial, INCAST_SETTLING);
        Answer.Progress window = sampleAfter(trial, INCAST_WINDOW);
        Throughput sent = new Throughput(trial.plan().sizeBytes(), window.sentMessages(), window.nanos(), 0, 0);
        attempt.rate = Optional.of(new Rate(
                trial.plan(),
                Bandwidth.of(sent),
                false,
                attempt.tested.link().a().info(),
                Answer.Outcome.of(sent)));
    }

    private static Answer.Progress sampleAfter(Trial trial, Duration time) {
        if (trial.hasEnded(Deadline.after(time))) {
            // An endless run ends only by failing, and this throws the cause.
            trial.finish();
        }
        return trial.sample().getFirst();
    }
}
