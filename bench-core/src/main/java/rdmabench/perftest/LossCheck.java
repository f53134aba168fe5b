package rdmabench.perftest;

import java.util.Locale;
import java.util.Optional;
import rdmabench.os.RunException;
import rdmabench.result.BandwidthResult;
import rdmabench.result.Throughput;
import rdmabench.spec.Metric;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.Workload;

/**
 * Keeps lost UC and UD messages out of a sender's figures. A send completion shows only that the message left. A
 * counted run needs no check, because its receiver fails unless every message arrives.
 */
record LossCheck(Workload workload, Version peer, Conversation conversation, SessionListener listener) {
    /** The two ends' windows differ slightly in time, so a smaller shortfall does not prove a loss. */
    private static final double SMALLEST_CERTAIN_LOSS = 0.005;

    private boolean mayLose() {
        return workload.metric() == Metric.BANDWIDTH && !workload.transport().isReliable();
    }

    private boolean comparesCounts() {
        return mayLose() && workload.usesReceives() && workload.length() instanceof RunLength.Timed && peer.ours();
    }

    void warnIfUnconfirmed(Role role) {
        boolean counted = workload.usesReceives() && workload.length() instanceof RunLength.Counted;
        if (mayLose() && (workload.sends(role) || workload.isPassive(role)) && !counted && !comparesCounts()) {
            listener.warning("nothing confirms that these " + workload.transport()
                    + " messages arrive, so the rows count any that are lost;  "
                    + (workload.usesReceives()
                            ? "the receiving end's rows do not"
                            : "--write_with_imm lets the target count them"));
        }
    }

    /** Where the peer can tell, replaces what this end sent with what arrived there. */
    BandwidthResult confirm(BandwidthResult result) {
        if (!comparesCounts()) {
            return result;
        }
        Optional<Throughput> sentByPeer = exchange(result.sent());
        Optional<Throughput> arrivedAtPeer = exchange(result.received());
        compare(result.sent(), arrivedAtPeer, "to");
        compare(sentByPeer, result.received(), "from");
        if (result.sent().isPresent() && arrivedAtPeer.isEmpty()) {
            throw new RunException("the peer did not say how many messages arrived");
        }
        return new BandwidthResult(
                result.sent().flatMap(_ -> arrivedAtPeer), result.received(), result.verifiedMessages());
    }

    private Optional<Throughput> exchange(Optional<Throughput> own) {
        long messages = conversation.exchangeLong(own.map(Throughput::messages).orElse(0L), conversation.deadline());
        long nanos = conversation.exchangeLong(own.map(Throughput::windowNanos).orElse(0L), conversation.deadline());
        long secondPort = conversation.exchangeLong(
                own.map(Throughput::secondPortMessages).orElse(0L), conversation.deadline());
        return messages > 0 && nanos > 0
                ? Optional.of(
                        new Throughput(workload.sizeBytes(), messages, nanos, 0, Math.clamp(secondPort, 0, messages)))
                : Optional.empty();
    }

    private void compare(Optional<Throughput> sent, Optional<Throughput> arrived, String direction) {
        if (sent.isEmpty() || arrived.isEmpty()) {
            return;
        }
        double loss = 1 - arrived.get().messagesPerSecond() / sent.get().messagesPerSecond();
        if (loss >= SMALLEST_CERTAIN_LOSS) {
            listener.warning(String.format(
                    Locale.ROOT,
                    "about %.1f%% of the messages %s the peer were lost: %.0f a second were sent and %.0f arrived, and the row counts only those",
                    100 * loss,
                    direction,
                    sent.get().messagesPerSecond(),
                    arrived.get().messagesPerSecond()));
        }
    }
}
