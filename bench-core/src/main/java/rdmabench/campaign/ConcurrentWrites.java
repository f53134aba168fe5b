package rdmabench.campaign;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.Trial;
import rdmabench.agent.client.TrialException;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.diagnosis.Expectations;
import rdmabench.model.Bandwidth;
import rdmabench.model.Ceiling;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.os.CloseStack;
import rdmabench.os.Deadline;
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
    private static final int GAUGING_MESSAGES = 8;

    /** A short run reads low, so one within this factor of the ceiling stands for the ceiling. */
    private static final int GAUGING_DOUBT = 4;

    private final Agents agents;
    private final Expectations expectations;

    /** The last rate of each half that has passed the probes, and has not failed since. */
    private final Map<PortDirection, Double> rates = new ConcurrentHashMap<>();

    /** Whether a pair has passed only on more queue pairs, which the others then get too. */
    private volatile boolean wide;

    /** A way from its set-up to its reading. */
    private final class Attempt {
        final DirectedPair way;
        final Link link;
        final Judge judge;
        final CloseStack owned = new CloseStack();
        TestPlan plan;

        @Nullable
        Trial trial;

        Optional<Bandwidth> bandwidth = Optional.empty();
        Optional<Finding> failure = Optional.empty();
        boolean starved;

        Attempt(DirectedPair way, MemorySpec.Location memory) {
            this.way = way;
            link = agents.link(way);
            judge = new Judge(link, expectations);
            plan = (wide && !link.isSoftware() ? Plans.widerWrites(link) : Plans.large(link, Operation.WRITE))
                    .in(memory);
        }

        Trial trial() {
            return requireNonNull(trial);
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
                failure = Optional.of(FailureDiagnosis.of(e, "the write test"));
                way.ends().forEach(rates::remove);
            }
            return Optional.of(this);
        }

        Reading end() {
            owned.close();
            bandwidth.ifPresent(measured -> way.ends().forEach(half -> rates.put(half, measured.gbps())));
            return new Reading(
                    way,
                    link,
                    judge,
                    bandwidth.map(measured -> plan.measurement(Flow.A_TO_B, measured)),
                    failure,
                    starved);
        }
    }

    ConcurrentWrites(Agents agents, Expectations expectations) {
        this.agents = agents;
        this.expectations = expectations;
    }

    List<Reading> run(List<DirectedPair> ways, Testbed.Load load, MemorySpec.Location memory) {
        List<Attempt> attempts = agents.each(
                ways,
                way -> new Attempt(way, memory).step(attempt -> {
                    if (load == Testbed.Load.ALONE || !way.ends().stream().allMatch(rates::containsKey)) {
                        probe(attempt);
                    }
                    if (attempt.failure.isEmpty()) {
                        switch (load) {
                            case ALONE -> measureAlone(attempt);
                            case TOGETHER -> arm(attempt);
                            case INCAST -> armEndless(attempt);
                        }
                    }
                }));
        attempts.stream()
                .filter(attempt -> attempt.failure.isEmpty() && attempt.trial != null)
                .forEach(attempt -> attempt.trial().start());
        if (load == Testbed.Load.INCAST) {
            // No sender may stop before all have been read.
            attempts = agents.each(attempts, attempt -> attempt.step(ConcurrentWrites::sample));
        }
        return agents.each(
                attempts,
                attempt -> attempt.step(load == Testbed.Load.TOGETHER ? ConcurrentWrites::finish : _ -> {})
                        .map(Attempt::end));
    }

    private static void probe(Attempt attempt) {
        attempt.failure = FailureDiagnosis.ofSetUp(attempt.link).stream()
                .filter(finding -> finding.fails() && !Fault.isTrainedLow(finding))
                .findFirst()
                .or(() -> Probes.oneWay(attempt.link));
    }

    private void measureAlone(Attempt attempt) {
        double mark = attempt.judge.passMarkGbps();
        Bandwidths.Result result = Bandwidths.writes(attempt.link, attempt.plan.memory(), WINDOW, mark);
        wide |= result.gbps() >= mark
                && result.plan().queues().equals(Plans.widerWrites(attempt.link).queues());
        attempt.plan = result.plan();
        attempt.bandwidth = Optional.of(result.bandwidth());
        attempt.starved = !result.starved().isEmpty();
    }

    /** The runs are counted, so that a busy processor cannot raise a figure, and sized to end at about one time. */
    private void arm(Attempt attempt) {
        Trial trial = attempt.owned.push(Trial.open(attempt.link, attempt.plan));
        attempt.trial = trial;
        double known = attempt.way.ends().stream()
                .mapToDouble(half -> rates.getOrDefault(half, 0.0))
                .min()
                .orElseThrow();
        double ceiling = attempt.judge.ceiling().map(Ceiling::gbps).orElse(0.0);
        double gbps = known > 0 && known * GAUGING_DOUBT >= ceiling
                ? known
                : Bandwidth.of(trial.transfer(GAUGING_MESSAGES)).gbps();
        gbps = ceiling > 0 ? Math.min(ceiling, gbps * GAUGING_DOUBT) : gbps;
        double bits = (double) attempt.plan.sizeBytes()
                * Byte.SIZE
                * attempt.plan.queues().qps();
        trial.arm(attempt.plan.sizeBytes(), new RunLength.Counted(Math.max(GAUGING_MESSAGES, (long)
                (gbps * WINDOW.toNanos() / bits))));
    }

    private static void finish(Attempt attempt) {
        attempt.bandwidth = attempt.trial().finish().getFirst().sent().map(Bandwidth::of);
        attempt.starved = !attempt.trial().starved().isEmpty();
    }

    private static void armEndless(Attempt attempt) {
        attempt.plan = Plans.large(attempt.link, Operation.WRITE).lasting(INCAST_RUN);
        attempt.trial = attempt.owned.push(Trial.open(attempt.link, attempt.plan));
        attempt.trial().arm(attempt.plan.sizeBytes(), INCAST_RUN);
    }

    private static void sample(Attempt attempt) {
        sampleAfter(attempt.trial(), INCAST_SETTLING);
        Answer.Progress window = sampleAfter(attempt.trial(), INCAST_WINDOW);
        attempt.bandwidth = Optional.of(
                Bandwidth.of(new Throughput(attempt.plan.sizeBytes(), window.sentMessages(), window.nanos(), 0, 0)));
    }

    private static Answer.Progress sampleAfter(Trial trial, Duration time) {
        if (trial.hasEnded(Deadline.after(time))) {
            // An endless run ends only by failing, and this throws the cause.
            trial.finish();
        }
        return trial.sample().getFirst();
    }
}
