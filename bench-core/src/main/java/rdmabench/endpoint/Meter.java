package rdmabench.endpoint;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import rdmabench.loop.Tally;
import rdmabench.result.Throughput;

/** Reads one direction's progress, summed over a run's threads. */
final class Meter {
    private static final int SECOND_PORT = 2;
    /** A reading that took longer was interrupted, and its count may not belong to its time. */
    private static final long LONGEST_READING_NANOS = 500_000;

    private static final long LOOK_AWAY_NANOS = 50_000;
    private static final int READING_ATTEMPTS = 300;

    /** The messages completed by a moment. */
    record Reading(long nanos, long messages, long secondPortMessages) {}

    private final List<Worker> workers;
    private final Direction direction;
    private final boolean dualPort;
    private final Tally[] tallies;

    Meter(List<Worker> workers, Direction direction, boolean dualPort) {
        this.workers = workers;
        this.direction = direction;
        this.dualPort = dualPort;
        List<Tally> found = new ArrayList<>();
        for (Worker worker : workers) {
            Tally tally = worker.tally(direction);
            if (tally != null) {
                found.add(tally);
            }
        }
        this.tallies = found.toArray(new Tally[0]);
    }

    boolean hasTraffic() {
        return tallies.length > 0;
    }

    boolean hasStarted() {
        for (Tally tally : tallies) {
            if (tally.hasStarted()) {
                return true;
            }
        }
        return false;
    }

    boolean hasFinished() {
        for (Tally tally : tallies) {
            if (!tally.hasFinished()) {
                return false;
            }
        }
        return true;
    }

    long messages() {
        long messages = 0;
        for (Tally tally : tallies) {
            messages += tally.messages();
        }
        return messages;
    }

    /** Grows while any loop that still expects messages is polling. */
    long drainsOfUnfinished() {
        long drains = 0;
        for (Tally tally : tallies) {
            drains += tally.hasFinished() ? 0 : tally.drains();
        }
        return drains;
    }

    /** The CPU time of the loops that still expect messages. It reads a file for each. */
    long cpuNanosOfUnfinished() {
        long nanos = 0;
        for (Worker worker : workers) {
            Tally tally = worker.tally(direction);
            nanos += tally == null || tally.hasFinished()
                    ? 0
                    : worker.threadTimes.get().ranNanos();
        }
        return nanos;
    }

    /** When the first thread started. */
    Reading atStart() {
        return earliest(Tally::startNanos, Tally::messagesBeforeStart);
    }

    private Reading earliest(ToLongFunction<Tally> moment, ToLongFunction<Tally> earlierMessages) {
        long nanos = System.nanoTime();
        long messages = 0;
        for (Tally tally : tallies) {
            if (tally.hasStarted()) {
                nanos = moment.applyAsLong(tally) - nanos < 0 ? moment.applyAsLong(tally) : nanos;
                messages += earlierMessages.applyAsLong(tally);
            }
        }
        return new Reading(nanos, messages, 0);
    }

    /**
     * A counted run's figures. A first post that took longer than its messages' share held a set-up that is not the link's,
     * so it and they are left out. Either way, what counts was both posted and completed in the window.
     */
    Optional<Throughput> whole(int sizeBytes, double peakMessagesPerSecond) {
        if (!hasTraffic()) {
            return Optional.empty();
        }
        Reading end = atEnd();
        Reading start = atStart();
        Reading afterFirstPost = earliest(Tally::firstPostEndNanos, Tally::firstPostMessages);
        Reading from = rate(afterFirstPost, end) > rate(start, end) ? afterFirstPost : start;
        // The whole window is a stretch too, though the marks of several threads can undercount it.
        double peak = peakMessagesPerSecond > 0 ? Math.max(peakMessagesPerSecond, rate(from, end)) : 0;
        return between(from, end, sizeBytes, peak);
    }

    private static double rate(Reading from, Reading to) {
        return (to.messages() - from.messages()) * 1e9 / Math.max(1, to.nanos() - from.nanos());
    }

    /** When the last thread finished. */
    private Reading atEnd() {
        long nanos = tallies[0].endNanos();
        for (Tally tally : tallies) {
            nanos = tally.endNanos() - nanos > 0 ? tally.endNanos() : nanos;
        }
        return new Reading(nanos, messages(), secondPortMessages());
    }

    /**
     * Waits for each loop to empty its queue. One that was held up has a backlog, which would count in the next window
     * with none of its time. A loop that never does is asleep, or stuck with nothing to count.
     */
    Reading now() {
        if (!hasTraffic()) {
            return new Reading(System.nanoTime(), 0, 0);
        }
        long[] drains = new long[tallies.length];
        for (int attempt = 1; ; attempt++) {
            long before = System.nanoTime();
            for (int i = 0; i < drains.length; i++) {
                drains[i] = tallies[i].drains();
            }
            LockSupport.parkNanos(LOOK_AWAY_NANOS);
            boolean current = true;
            for (int i = 0; i < drains.length; i++) {
                current &= tallies[i].drains() > drains[i] + 1;
            }
            long nanos = System.nanoTime();
            Reading reading = new Reading(nanos, messages(), secondPortMessages());
            if ((current && System.nanoTime() - before < LONGEST_READING_NANOS) || attempt == READING_ATTEMPTS) {
                return reading;
            }
        }
    }

    private long secondPortMessages() {
        long messages = 0;
        for (int i = 0; dualPort && hasTraffic() && i < workers.size(); i++) {
            messages += workers.get(i).messagesOnPort(direction, SECOND_PORT);
        }
        return messages;
    }

    Optional<Throughput> between(Reading from, Reading to, int sizeBytes, double peakMessagesPerSecond) {
        long messages = to.messages() - from.messages();
        return hasTraffic()
                ? Optional.of(new Throughput(
                        sizeBytes,
                        messages,
                        to.nanos() - from.nanos(),
                        peakMessagesPerSecond,
                        Math.min(messages, to.secondPortMessages() - from.secondPortMessages())))
                : Optional.empty();
    }
}
