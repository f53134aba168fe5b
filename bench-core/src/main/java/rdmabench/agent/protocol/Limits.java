package rdmabench.agent.protocol;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.time.Duration;
import rdmabench.os.Deadline;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.Metric;
import rdmabench.spec.RunLength;

/** The most that a coordinator may ask of an agent. Each is checked before anything is allocated. */
public final class Limits {
    public static final int CLIENTS = 32;
    public static final int MESSAGE_BYTES = 8 << 20;
    public static final int QPS_A_TEST = 64;
    public static final int QUEUE_DEPTH = 4096;
    public static final int TCP_STREAMS = 16;
    public static final int KEPT_SAMPLES = 10_000;
    public static final Duration TIMEOUT = Duration.ofHours(1);
    public static final Duration ENDLESS_RUN = Duration.ofDays(31);
    public static final Duration TIMED_RUN = Duration.ofMinutes(1);
    /** This limit and the next two cover all the tests that one coordinator has open. */
    public static final int TESTS = 512;

    public static final int QPS = 2048;
    public static final long MEMORY_BYTES = 2L << 30;

    public static final int COMMAND_BYTES = 64 << 10;
    public static final int ANSWER_BYTES = 8 << 20;
    public static final int WAITING_COMMANDS = 4 * TESTS;

    private Limits() {}

    public static void check(TestPlan plan) {
        requireRange("the message size", plan.sizeBytes(), 1, MESSAGE_BYTES);
        requireRange("the queue pairs of a test", plan.queues().qps(), 1, QPS_A_TEST);
        requireRange("the queue depth", plan.queues().depth(), 1, QUEUE_DEPTH);
        require(!(plan.memory() instanceof MemorySpec.MappedFile), "an agent offers only fresh memory, never a file");
        check(plan, plan.length());
    }

    public static void check(TestPlan plan, RunLength length) {
        require(
                length.getClass() == plan.length().getClass()
                        && length.messagesPerQp() <= plan.length().messagesPerQp(),
                "a run must be of its test's kind, and no longer");
        switch (length) {
            case RunLength.Counted counted ->
                require(
                        plan.metric() != Metric.LATENCY || counted.messagesPerQp() <= KEPT_SAMPLES,
                        "a counted latency run has at most " + KEPT_SAMPLES + " messages");
            case RunLength.Timed timed -> requireWithin("a timed run", timed.total(), TIMED_RUN);
            case RunLength.Endless endless -> requireWithin("the sampling interval", endless.interval(), TIMED_RUN);
        }
    }

    public static void requireWithin(String what, Duration length, Duration longest) {
        require(
                length.compareTo(Duration.ofMillis(1)) >= 0 && length.compareTo(longest) <= 0,
                what + " must be between 0.001 s and " + Deadline.describe(longest));
    }

    /** How long a run may last before the agent stops it. */
    public static Duration longestRun(RunLength length, Duration timeout) {
        return switch (length) {
            case RunLength.Counted _ -> timeout.multipliedBy(3);
            case RunLength.Timed timed -> timeout.multipliedBy(3).plus(timed.total());
            case RunLength.Endless _ -> ENDLESS_RUN;
        };
    }
}
