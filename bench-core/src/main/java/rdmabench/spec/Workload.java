package rdmabench.spec;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.util.ArrayList;
import java.util.List;

/**
 * The traffic of a test, which both ends must agree on.
 *
 * @param sizeBytes the message size; in a sweep, the largest
 * @param sweep whether to run every power of two from 2 up to the size
 * @param verified whether the end that gets each message compares it with what was meant to arrive
 */
public record Workload(
        Operation operation,
        Metric metric,
        Transport transport,
        int sizeBytes,
        boolean sweep,
        RunLength length,
        boolean bidirectional,
        boolean verified) {
    public static final int ATOMIC_BYTES = 8;

    /** Where perftest's {@code --all} ends. */
    public static final int LARGEST_SWEEP_BYTES = 8 << 20;

    public Workload {
        requireRange("--size", sizeBytes, 1, Integer.MAX_VALUE);
        require(
                transport.supports(operation),
                "--connection=" + transport + " carries only "
                        + (transport == Transport.UC ? "sends and writes" : "sends"));
        if (operation.isAtomic()) {
            require(!sweep && sizeBytes == ATOMIC_BYTES, "--size and --all cannot change the 8 bytes of an atomic");
        }
        require(!sweep || length instanceof RunLength.Counted, "--all cannot be used with --duration");
        if (metric == Metric.LATENCY) {
            require(!bidirectional, "--bidirectional is for bandwidth tests");
            require(!(length instanceof RunLength.Endless), "--run_infinitely is for bandwidth tests");
            require(length.messagesPerQp() > 1, "a latency test needs --iters of 2 or more");
        }
        if (verified) {
            require(
                    metric == Metric.BANDWIDTH && !operation.isAtomic() && !operation.hasImmediate(),
                    "--data_validation is for plain write, read and send bandwidth tests");
            require(transport == Transport.RC, "--data_validation needs --connection=RC");
        }
    }

    /** One-way, unverified traffic of one size over RC. */
    public static Workload of(Operation operation, Metric metric, int sizeBytes, RunLength length) {
        return new Workload(operation, metric, Transport.RC, sizeBytes, false, length, false, false);
    }

    public Workload withSize(int bytes) {
        return new Workload(operation, metric, transport, bytes, sweep, length, bidirectional, verified);
    }

    public List<Integer> sizes() {
        if (!sweep) {
            return List.of(sizeBytes);
        }
        List<Integer> sizes = new ArrayList<>();
        for (long size = 2; size <= sizeBytes; size *= 2) {
            sizes.add((int) size);
        }
        return sizes;
    }

    /** Whether each message is answered by one of the peer's, so that a round trip is two one-way trips. */
    public boolean isPingPong() {
        return metric == Metric.LATENCY && !operation.fetches();
    }

    /** Whether the responder posts messages too. */
    public boolean bothSend() {
        return bidirectional || isPingPong();
    }

    /** Whether messages raise receive completions. A verified write does, so that its target can check it. */
    public boolean usesReceives() {
        return operation.consumesReceive() || (verified && operation.isWrite());
    }

    public boolean sends(Role role) {
        return role == Role.INITIATOR || bothSend();
    }

    public boolean receives(Role role) {
        return usesReceives() && sends(role.opposite());
    }

    /** Whether this end's CPU takes no part in the run. */
    public boolean isPassive(Role role) {
        return !sends(role) && !receives(role);
    }

    /** Whether an end learns of each message by watching its last byte. */
    public boolean watchesMemory() {
        return metric == Metric.LATENCY && operation == Operation.WRITE;
    }

    /** An XRC queue pair works one way only. perftest makes both kinds for every latency test. */
    public int queuePairsPerStream() {
        return transport == Transport.XRC && (bidirectional || metric == Metric.LATENCY) ? 2 : 1;
    }
}
