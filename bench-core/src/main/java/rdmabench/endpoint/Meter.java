package rdmabench.endpoint;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import rdmabench.loop.Tally;
import rdmabench.os.Clock;
import rdmabench.result.Throughput;

/** Reads one direction's progress, summed over a run's threads. */
final class Meter {
    /** The number of messages completed at one time. */
    record Reading(long nanos, long messages, long secondPortMessages) {}

    /** One thread's loop, as other threads can see it. */
    record Source(Tally tally, LongSupplier cpuNanos, LongSupplier secondPortMessages) {}

    private final List<Source> sources;
    private final boolean loopsAnswer;
    private final Clock clock;
    private final Tally[] tallies;

    /** Only bandwidth loops answer when they are asked for a {@link TimedCount}. */
    Meter(List<Source> sources, boolean loopsAnswer, Clock clock) {
        this.sources = sources;
        this.loopsAnswer = loopsAnswer;
        this.clock = clock;
        this.tallies = new Tally[sources.size()];
        for (int i = 0; i < tallies.length; i++) {
            tallies[i] = sources.get(i).tally();
        }
    }

    /** Both directions together. */
    Meter plus(Meter other) {
        List<Source> both = new ArrayList<>(sources);
        both.addAll(other.sources);
        return new Meter(both, loopsAnswer, clock);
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
        for (Source source : sources) {
            nanos += source.tally().hasFinished() ? 0 : source.cpuNanos().getAsLong();
        }
        return nanos;
    }

    /** When the first thread started. */
    Reading atStart() {
        return earliest(Tally::startNanos, Tally::messagesBeforeStart);
    }

    private Reading earliest(ToLongFunction<Tally> moment, ToLongFunction<Tally> earlierMessages) {
        long nanos = clock.nanos();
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
     * A counted run's figures. A provider may do slow set-up work in a QP's first post. If that lowered the rate, the window
     * opens after the first post and leaves its messages out. Every counted message was posted and completed in the window.
     */
    Optional<Throughput> whole(int sizeBytes, double peakMessagesPerSecond) {
        if (!hasTraffic()) {
            return Optional.empty();
        }
        Reading end = atEnd();
        Reading start = atStart();
        Reading afterFirstPost = earliest(Tally::firstPostEndNanos, Tally::firstPostMessages);
        Reading from = rate(afterFirstPost, end) > rate(start, end) ? afterFirstPost : start;
        // The peak is never below the average, though the marks of several threads can undercount it.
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

    /** Asks each loop for its count and time. */
    void ask() {
        for (int i = 0; loopsAnswer && i < tallies.length; i++) {
            tallies[i].timedCount().ask();
        }
    }

    boolean hasAnswered() {
        for (Tally tally : tallies) {
            if (tally.timedCount().isAsked() && !tally.hasFinished()) {
                return false;
            }
        }
        return true;
    }

    /** Follows {@link #ask}. The time is the mean of the loops' times. A loop that has not answered is read as it stands now. */
    Reading answer() {
        long now = clock.nanos();
        long messages = 0;
        long ageNanos = 0;
        int running = 0;
        for (Tally tally : tallies) {
            boolean finished = tally.hasFinished();
            boolean answered = loopsAnswer && !finished && !tally.timedCount().isAsked();
            messages += answered ? tally.timedCount().messages() : tally.messages();
            ageNanos += answered ? now - tally.timedCount().nanos() : 0;
            running += finished ? 0 : 1;
        }
        return new Reading(now - ageNanos / Math.max(1, running), messages, secondPortMessages());
    }

    private long secondPortMessages() {
        long messages = 0;
        for (Source source : sources) {
            messages += source.secondPortMessages().getAsLong();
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
